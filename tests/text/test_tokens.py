import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slotstream.text.language import ENGLISH, language_for
from slotstream.text.tokens import PAUSE, QUESTION, tokenise


def words(text, language=ENGLISH):
    return " ".join(tokenise(text, language).words)


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("  CHEAP,Thai!!! 🙂", "cheap thai"),
        ("King’s  college & Saint John's", "kings college and st johns"),
        (unicodedata.normalize("NFD", "Café Côte"), "cafe cote"),
        ("ｔｈａｉ mid-range", "thai mid range"),
        ("twenty five people", "25 people"),
        ("one hundred and five", "105"),
        ("4* hotel x2, *sigh*", "4 star hotel x 2 sigh"),
        ("Ely -> York→Hull", "ely to york to hull"),
        ("two and three", "2 and 3"),
        ("that one, for 1,200", "that one for 1200"),
        ("ref 7GAWK763 on TR1234", "ref 7gawk763 on tr1234"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
    ],
)
def test_spelling_is_normalised(text, normal):
    assert words(text) == normal


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("17:15", "17:15"),
        ("05:15", "05:15"),
        ("5:15", "5:15?"),
        ("5.15pm", "17:15"),
        ("515 P.M.", "17:15"),
        ("five fifteen in the morning", "05:15"),
        ("seventeen fifteen", "17:15"),
        ("twenty one forty five", "21:45"),
        ("nine oh five", "9:05?"),
        ("quarter to one", "12:45?"),
        ("quarter to one pm", "12:45"),
        ("ten to twelve in the morning", "11:50"),
        ("quarter to midnight", "23:45"),
        ("twenty past five in the evening", "17:20"),
        ("half six", "6:30?"),
        ("7 o'clock tonight", "19:00"),
        ("seventeen hundred hours", "17:00"),
        ("12 am", "00:00"),
        ("12 noon", "12:00"),
        ("24:30", "00:30"),
        ("for two seven thirty", "for 2 7:30?"),
        ("for two ten o'clock", "for 2 10:00?"),
        ("for six, fifteen", "for 6 15"),
        ("from 5 to 6 people", "from 5 to 6 people"),
        ("for 5 after 6 pm", "for 5 after 18:00"),
        ("for 2 12 pm", "for 2 12:00"),
        ("25:99", "25:99"),
    ],
)
def test_a_time_becomes_one_word(text, normal):
    assert words(text) == normal


def test_number_words_follow_the_language():
    assert words("für einundzwanzig, ten", language_for("de")) == "fur 21 ten"
    assert words("two", language_for("tlh")) == "two"


def test_punctuation_is_kept_beside_the_words():
    assert tokenise("No, St. Ives - ok?", ENGLISH).marks == [PAUSE, 0, PAUSE, QUESTION]


def test_words_keep_their_offsets():
    tokens = tokenise("Say Half past SIX, at King's", ENGLISH)
    assert [tokens.quote(at, at + 1) for at in range(4)] == ["Say", "Half past SIX", "at", "King's"]


_PIECES = st.sampled_from(
    ["five", "half", "to", "past", "oh", "pm", "12", "0", ":", ".", "hundred", "and", " "]
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(_PIECES | st.text(max_size=4)).map(" ".join))
def test_any_text_gives_words_that_can_be_quoted_in_order(text):
    tokens = tokenise(text, ENGLISH)
    spans = tokens.offsets()
    offsets = [offset for span in spans for offset in span]
    assert all(tokens.words) and len(tokens.marks) == len(tokens.words)
    assert offsets == sorted(offsets) and all(start < end for start, end in spans)
