import json
from datetime import date
from random import Random

import pytest

from slotstream.errors import InvalidFile
from slotstream.schema import DONTCARE
from slotstream.text.lexicon import Kind
from slotstream.text.matcher import Matcher
from slotstream.turn import Occasion
from slotstream_training.corpora import open_corpus
from slotstream_training.synthesis import Synthesiser

SCHEMA = (
    "slots:\n  check_in: {type: date}\n  check_out: {type: date, after: check_in}\n  guests: {type: number}\n"
)
TURNS = [
    {"user": "from tomorrow", "state": {"check_in": "2027-03-03"}},
    {"user": "to the 8th", "state": {"check_in": "2027-03-03", "check_out": "2027-03-08"}},
]
DIALOGUE = {"reference_time": "2027-03-01T23:30:00Z", "timezone": "Asia/Tokyo", "turns": TURNS}


def corpus(folder, schema=SCHEMA, dialogue=DIALOGUE):
    (folder / "schema.yaml").write_text(schema)
    (folder / "train.jsonl").write_text(json.dumps(dialogue))
    return open_corpus(folder)


def test_a_labelled_turn_knows_its_day_and_the_dates_before_it(tmp_path):
    own = corpus(tmp_path)
    [dialogue] = own.read("train")
    today = date(2027, 3, 2)
    assert [t.turn.occasion for t in dialogue.turns] == [
        Occasion(today),
        Occasion(today, (("check_in", "2027-03-03"),)),
    ]
    synthesiser, rng = Synthesiser(own.schema), Random(0)
    altered = [synthesiser.splice(dialogue, rng) for _ in range(20)]
    assert {turn.turn.occasion.today for each in altered for turn in each.turns} == {today}


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"reference_time": None}, "line 1: a dialogue with date labels needs"),
        ({"timezone": "CEST+"}, "line 1: timezone: expected an IANA"),
        (
            {"turns": [{"user": "", "state": {"check_in": "03/04"}}]},
            "turn 1: state.check_in: '03/04' is not a date",
        ),
    ],
)
def test_mistakes_in_dialogues_are_named(tmp_path, fields, complaint):
    with pytest.raises(InvalidFile, match=complaint):
        corpus(tmp_path, dialogue=DIALOGUE | fields).read("train")


@pytest.mark.parametrize(
    ("schema", "complaint"),
    [
        (SCHEMA.replace("after: check_in", "after: chek_in"), "line 3: .* the nearest is 'check_in'"),
        (SCHEMA.replace("after: check_in", "after: guests"), "not another date slot"),
        (SCHEMA + "date_order: dmy", "line 5: date_order: .*'day-first'"),
        (SCHEMA + "examples:\n- hello\n- for [two](guest)", "line 7: .* the nearest is 'guests'"),
    ],
)
def test_mistakes_in_the_schema_are_named(tmp_path, schema, complaint):
    with pytest.raises(InvalidFile, match=complaint):
        corpus(tmp_path, schema)


def test_every_made_up_date_can_be_pointed_at(tmp_path):
    schema = corpus(tmp_path).schema
    synthesiser, matcher, rng = Synthesiser(schema), Matcher(schema), Random(0)
    kinds, texts = set(), []
    for labelled in (turn for _ in range(400) for turn in synthesiser.dialogue(rng).turns):
        user, system, acts, occasion = labelled.turn
        texts.append(user[0].text.lower())
        said = (user[0].text, system, *(act.value or "" for act in acts))
        found = {m.value: m.kind for text in said for m in matcher.match(text, None, occasion).mentions}
        for slot in labelled.state.keys() - {"guests"}:
            if (value := labelled.state[slot][0]) not in (DONTCARE, dict(occasion.held).get(slot)):
                kinds.add(found[value])
    assert kinds >= {Kind.DATE, Kind.DATE_FOLLOWING}
    for words in "tomorrow", "next friday", "the 8th", "of march", "weeks", "/":
        assert words in " ".join(texts)
