import random
from string import ascii_lowercase

import pytest

from slotstream.schema import Schema, Slot
from slotstream.text.lexicon import Kind
from slotstream.text.matcher import Matcher
from slotstream.text.spelling import Speller

FOODS = ("european", "modern european", "north african", "south indian", "indian", "italian", "seafood")
SCHEMA = Schema(
    slots={
        "food": Slot(values=FOODS),
        "area": Slot(
            values=("north", "south", "centre"), synonyms={"centre": ("downtown",)}, names=("part of town",)
        ),
        "name": Slot(values=("The Copper Kettle", "restaurant one seven")),
        "people": Slot(type="number"),
        "time": Slot(type="time"),
        "parking": Slot(type="boolean"),
    }
)
MATCHER = Matcher(SCHEMA, {"i", "want", "in", "the", "forth", "food", "sea", "please"}, ["please"])


def found(text, values=None):
    mentions = MATCHER.match(text, MATCHER.added(values or {})).mentions
    return [(slot, m.value) for m in mentions for slot, bit in MATCHER.slots.items() if m.slots >> bit & 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Modern European", [("food", "modern european")]),
        ("north african", [("food", "north african"), ("area", "north")]),
        ("the south. Indian", [("area", "south"), ("food", "indian")]),
        ("sea food downtown", [("food", "seafood"), ("area", "centre")]),
        ("northern", [("area", "north")]),
        ("copper kettle", [("name", "The Copper Kettle")]),
        ("itallian in the nroth", [("food", "italian"), ("area", "north")]),
        ("indonesian", []),
        ("forth", []),
        ("yes no", []),
        ("19:30", [("time", "19:30")]),
        ("seven", [("people", "7"), ("time", "07:00"), ("time", "19:00")]),
        ("01223 362372", [("people", "362372")]),
    ],
)
def test_mentions(text, expected):
    assert found(text) == expected


def test_numbers_inside_a_name_are_marked_as_nested():
    name, *rest = MATCHER.match("restaurant 1 7").mentions
    assert name.value == "restaurant one seven"
    assert {mention.kind for mention in rest} == {Kind.NESTED}


def test_a_sessions_value_is_found_there_and_nowhere_else():
    assert found("uyghur or uygher", {"food": ["Uyghur"]}) == [("food", "Uyghur")] * 2
    assert found("uyghur") == []


def test_a_sessions_value_wins_over_a_typo_a_synonym_and_a_shorter_value():
    assert found("indiana", {"area": ["indiana"]}) == [("area", "indiana")]
    assert found("downtown", {"area": ["downtown"]}) == [("area", "downtown")]
    assert found("west indian", {"food": ["west indian"]}) == [("food", "west indian")]


def test_adding_a_listed_value_keeps_its_spelling():
    assert found("indian", {"food": ["INDIAN"]}) == [("food", "indian")]


def test_slot_names_are_found_apart_from_values():
    match = MATCHER.match("which part of town, plaese zzyzx")
    assert [(name.start, name.end) for name in match.names] == [(1, 4)]
    assert (match.mentions, match.words[4], match.unknown_words) == ([], "please", 2)


@pytest.mark.parametrize(
    ("language", "value", "text"),
    [
        ("de", "türkisch", "ein Türkisches Lokal"),
        ("de", "britische", "ein britisches Lokal"),
        ("de", "britische", "essen wir britisch"),
        ("it", "turco", "cucina turca"),
        ("it", "indiano", "preferisco l'indiano"),
        ("it", "turco", "piatti turchi"),
    ],
)
def test_inflections_follow_the_language(language, value, text):
    schema = Schema(slots={"food": Slot(values=(value,))}, language=language)
    assert [mention.value for mention in Matcher(schema).match(text).mentions] == [value]
    assert (
        Matcher(schema.model_copy(update={"language": "en"})).match(text.replace("es", "em")).mentions == []
    )


def test_any_one_slip_is_mended_among_very_many_words():
    rng = random.Random(0)
    words = ["".join(rng.choices(ascii_lowercase, k=rng.randint(6, 12))) for _ in range(8000)]
    speller = Speller(words)
    for word in words[:60]:
        for at in range(1, len(word) - 1):
            head, letter, following, tail = word[:at], word[at], word[at + 1], word[at + 2 :]
            for middle in following, following + letter, "ß" + following, letter + "ß" + following:
                typo = head + middle + tail
                assert speller.nearest(typo) == (int(typo != word), word)


def test_an_inflection_is_not_mended_into_another_value():
    slots = {"food": Slot(values=("basca",)), "price": Slot(values=("basso",))}
    match = Matcher(Schema(slots=slots, language="it"), real_words=set()).match("fascia bassa")
    assert [mention.value for mention in match.mentions] == ["basso"]


def test_an_article_is_no_elision_before_a_short_value():
    matcher = Matcher(Schema(slots={"zone": Slot(values=("A", "est"))}, language="it"))
    assert [mention.value for mention in matcher.match("la casa della zona nell'est").mentions] == ["est"]
