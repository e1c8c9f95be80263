import re
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotstream.schema import Schema, Slot
from slotstream.text.language import ENGLISH
from slotstream.text.lexicon import Kind
from slotstream.text.matcher import Matcher
from slotstream.turn import Occasion
from tests.programs import ROOT

WEDNESDAY = date(2027, 2, 10)
SLOTS = {
    "check_in": Slot(type="date", synonyms={"2027-12-25": ("christmas",)}),
    "check_out": Slot(type="date", after="check_in"),
    "guests": Slot(type="number"),
    "time": Slot(type="time"),
}
MATCHER = Matcher(Schema(slots=SLOTS), real_words={"moth", "mouths"})


def read(text, slot="check_in", today=WEDNESDAY, matcher=MATCHER, **held):
    mentions = matcher.match(text, None, Occasion(today, tuple(held.items()))).mentions
    return [m.value for m in mentions if m.slots >> matcher.slots[slot] & 1]


def test_the_manuals_table_is_true():
    page = (ROOT / "docs/own-domain.md").read_text("utf-8")
    rows = re.findall(r'^\| (".*") \| ([\d-]+|not read) \|', page, re.MULTILINE)
    assert len(rows) == 12
    for phrases, day in rows:
        for phrase in re.findall('"(.*?)"', phrases):
            assert read(phrase) == ([] if day == "not read" else [day]), phrase


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("the day after tomorrow", "2027-02-12"),
        ("this Wednesday", "2027-02-10"),
        ("the 10th", "2027-02-10"),
        ("the 30th", "2027-03-30"),
        ("Friday after next", "2027-02-26"),
        ("Monday the 12th", "2027-04-12"),
        ("Fri, Mar. 5th, 2028", "2028-03-05"),
        ("the twenty-first of March", "2027-03-21"),
        ("march twenty first twenty twenty eight", "2028-03-21"),
        ("May 5 two thousand and thirty", "2030-05-05"),
        ("4 July nineteen eighty five", "1985-07-04"),
        ("March 3 next year", "2028-03-03"),
        ("Feb 29", "2028-02-29"),
        ("14.3.2028", "2028-03-14"),
        ("in a couple of days", "2027-02-12"),
        ("in 3 months", "2027-05-10"),
        ("for 2 days from Friday", "2027-02-12"),
        ("last night", "2027-02-09"),
        ("Wendesday", "2027-02-17"),
        ("at Christmas", "2027-12-25"),
        ("June 3-8", "2027-06-03 2027-06-08"),
        ("June 3 to 8, 2029", "2029-06-03 2029-06-08"),
        ("3rd to 8th of June", "2027-06-03 2027-06-08"),
        ("the 28th to the 2nd of January 2029", "2028-12-28 2029-01-02"),
        ("Dec 28 to Jan 3, 2029", "2028-12-28 2029-01-03"),
        ("I may come in March for two days", ""),
        ("in a moth, or in 2 mouths", ""),
        ("2027-02-29", ""),
    ],
)
def test_words_become_dates(text, days):
    assert read(text) == days.split()


@pytest.mark.parametrize(
    ("text", "day", "guests", "times"),
    [
        ("March 3 10 am", "2027-03-03", [], ["10:00"]),
        ("for 30 March 3rd", "2027-03-03", ["30"], []),
        ("March 3 - 30 guests", "2027-03-03", ["30"], []),
        ("3 March 7 pm", "2027-03-03", [], ["19:00"]),
        ("2027-03-03", "2027-03-03", [], []),
        ("8 tonight", "2027-02-10", [], ["20:00"]),
    ],
)
def test_a_dates_numbers_are_no_counts_or_times(text, day, guests, times):
    assert (read(text), read(text, "guests"), read(text, "time")) == ([day], guests, times)


@pytest.mark.parametrize(
    ("order", "days"), [(None, []), ("day-first", ["2027-04-03"]), ("month-first", ["2027-03-04"])]
)
def test_a_numeric_date_follows_the_setting(order, days):
    matcher = Matcher(Schema(slots=SLOTS, date_order=order))
    for text in "03/04", "3/4/27", "03-04-2027", "3.4.2027":
        assert read(text, matcher=matcher) == days
        assert read(text, "time", matcher=matcher) == []


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("the 2nd", "2027-07-02"),
        ("Monday", "2027-07-05"),
        ("3 days later", "2027-07-01"),
        ("tomorrow", "2027-02-11"),
    ],
)
def test_an_open_date_follows_the_slot_that_it_is_after(text, day):
    assert read(text, "check_out", check_in="2027-06-28") == [day]


def test_a_correction_stays_in_the_month():
    assert read("make it the 7th", check_in="2027-06-08") == ["2027-06-07"]
    assert read("make it the 7th", check_in="dontcare") == ["2027-03-07"]
    assert "2027-06-07" in read("June 8, sorry, the 7th")


def test_a_range_into_the_next_month_has_a_reading_of_its_own():
    mentions = MATCHER.match("June 28 to the 2nd", None, Occasion(WEDNESDAY)).mentions
    assert [m.value for m in mentions if m.kind == Kind.DATE_FOLLOWING] == ["2027-07-02"]


def test_another_language_reads_digits_only():
    matcher = Matcher(Schema(slots=SLOTS, language="de", date_order="day-first"))
    assert read("am 3.4.2027, nicht tomorrow", matcher=matcher) == ["2027-04-03"]


def test_a_schema_without_dates_reads_none():
    match = Matcher(Schema(slots={"guests": SLOTS["guests"]})).match("March 3")
    assert [mention.value for mention in match.mentions] == ["3"]


@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.integers(0, 364))
def test_a_day_within_a_year_needs_no_year(today, ahead):
    day = today + timedelta(ahead)
    for text in f"{day:%B} {day.day}", f"{day:%A %d %b %Y}", f"{day}":
        assert read(text, today=today) == [day.isoformat()]


@given(
    st.lists(
        st.sampled_from(
            [
                *ENGLISH.calendar,
                *["0", "3", "31", "99", "2027", "3.4", "twenty", "nineteen", "/", "-", ",", "."],
            ]
        ),
        max_size=12,
    ),
    st.sampled_from(["0001-01-01", "9999-12-31", "2027-06-28"]),
)
def test_any_words_give_real_dates(words, held):
    for text in " ".join(words), "".join(f"{word} " if word.isalpha() else word for word in words):
        for value in read(text, "check_out", check_in=held, check_out=held):
            assert date.fromisoformat(value).isoformat() == value
