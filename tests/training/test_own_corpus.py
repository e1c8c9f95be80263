import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotstream.errors import InvalidFile
from slotstream.files import read_document, read_json_lines
from slotstream.turn import Act, Hypothesis, Turn
from slotstream_training.corpora import open_corpus
from tests.training.layouts import write, write_own

SCHEMA = {
    "slots": {
        "size": {"values": ["small", "large"], "synonyms": {"large": ["big"]}},
        "base": {"values": ["Crème fraîche", "C", "C++"]},
        "count": {"type": "number"},
        "time": {"type": "time"},
        "deliver": {"type": "boolean"},
    },
    "requestable": ["price"],
}


def read_turn(folder, **fields):
    dialogue = {"id": 1, "turns": [{"user": "hi", "state": {}, **fields}]}
    return open_corpus(write_own(folder, SCHEMA, dev=[dialogue])).read("dev")[0].turns[0]


@pytest.mark.parametrize(
    ("written", "state"),
    [
        ({"Size": " LARGE"}, {"size": ("large",)}),
        ({"size": "big"}, {"size": ("large",)}),
        ({"size": ["small", "large"]}, {"size": ("small", "large")}),
        ({"size": "small|large"}, {"size": ("small", "large")}),
        ({"size": "don't care", "count": None, "time": ""}, {"size": ("dontcare",)}),
        ({"base": "creme fraiche"}, {"base": ("Crème fraîche",)}),
        ({"base": "c++"}, {"base": ("C++",)}),
        ({"count": 2.0}, {"count": ("2",)}),
        ({"count": 0}, {"count": ("0",)}),
        ({"count": "two"}, {"count": ("2",)}),
        ({"time": "7:30 PM"}, {"time": ("19:30",)}),
        ({"time": "9:05"}, {"time": ("09:05",)}),
        ({"deliver": False}, {"deliver": ("no",)}),
    ],
)
def test_ordinary_ways_of_writing_a_label(tmp_path, written, state):
    assert read_turn(tmp_path, state=written).state == state


def test_a_turn_takes_what_the_api_takes(tmp_path):
    turn = read_turn(
        tmp_path,
        user=[{"text": "big", "confidence": 0.7}, "pig"],
        system="Size?",
        system_acts=[{"act": "request", "slot": "size"}],
        requested=["Price"],
        edits={"count": 2, "size": None},
    )
    assert turn.turn == Turn((Hypothesis("big", 0.7), Hypothesis("pig")), "Size?", (Act("request", "size"),))
    assert (turn.requested, turn.edits) == (("price",), {"count": "2", "size": None})
    assert read_turn(tmp_path).requested is None


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"state": {"sise": "large"}}, "'sise' is not a slot of the schema; the nearest is 'size'"),
        ({"state": {"size": "larg"}}, "'larg' is not a value of 'size'; the nearest is 'large'"),
        ({"state": {"size": "large", "SIZE": "small"}}, "the slot 'size' appears twice"),
        ({"state": {"size": "xxxx"}}, "the choices are small, large, dontcare"),
        ({"state": {"time": "7"}}, "'7' is not a time"),
        ({"state": {"count": "1,5"}}, "'1,5' is not a number"),
        ({"state": {"count": float("nan")}}, "nan is not a usable number"),
        ({"state": None}, "`state` is missing"),
        ({"sytem": "Hello"}, "unknown field 'sytem'; the nearest is 'system'"),
        ({"requested": ["prize"]}, "the nearest is 'price'"),
        ({"user": [{"text": "a", "confidence": float("nan")}]}, "expected a finite number"),
        ({"user": "\ud83d"}, "surrogate"),
    ],
)
def test_a_mistake_in_a_turn_is_placed_and_explained(tmp_path, fields, message):
    with pytest.raises(InvalidFile, match=r"dev\.jsonl, line 1: turn 1: ") as caught:
        read_turn(tmp_path, **fields)
    assert message in str(caught.value)


def test_a_repeated_id_names_both_lines(tmp_path):
    dialogue = {"id": "a", "turns": [{"user": "", "state": {}}]}
    with pytest.raises(InvalidFile, match="line 2: the id 'a' is already used on line 1"):
        open_corpus(write_own(tmp_path, SCHEMA, train=[dialogue, dialogue])).read("train")


def test_a_dialogues_own_values_extend_the_lists(tmp_path):
    dialogue = {"values": {"size": ["Huge"]}, "turns": [{"user": "huge", "state": {"size": "huge"}}]}
    [read] = open_corpus(write_own(tmp_path, SCHEMA, dev=[dialogue])).read("dev")
    assert (read.values, read.turns[0].state) == ({"size": ("Huge",)}, {"size": ("Huge",)})


def test_json_lines_as_windows_saves_them(tmp_path):
    (path := tmp_path / "a.jsonl").write_bytes('\ufeff"é\u2028"\r\n\r\n  \r\n2\r\n{oops\r\n'.encode())
    lines = read_json_lines(path)
    assert [next(lines), next(lines)] == [(1, "é\u2028"), (4, 2)]
    with pytest.raises(InvalidFile, match="line 5: not valid JSON"):
        next(lines)
    path.write_bytes('1\n"é"'.encode("cp1252"))
    with pytest.raises(InvalidFile, match="line 2: not UTF-8"):
        list(read_json_lines(path))


def test_file_names_in_other_case_are_read_and_misnamed_ones_reported(tmp_path):
    write(tmp_path / "Schema.JSON", SCHEMA)
    write(tmp_path / "DEV.JSONL", {"turns": [{"user": "", "state": {}}]})
    write(tmp_path / "train.json", [])
    assert len(open_corpus(tmp_path).read("dev")) == 1
    with pytest.raises(InvalidFile, match=r"dialogues go in train\.jsonl"):
        open_corpus(tmp_path).read("train")


def test_yaml_scalars_stay_text(tmp_path):
    assert read_document(write(tmp_path / "a.yaml", "no: [yes, 12:30, 010, 2024-01-02, 1.10]")) == {
        "no": ["yes", "12:30", "010", "2024-01-02", "1.10"]
    }


def test_a_schema_may_use_numbers_and_other_case(tmp_path):
    slot = {"type": "List", "values": [1, 2.0, True, "Big", "big"], "synonyms": {"BIG": "huge"}}
    read = open_corpus(write_own(tmp_path, {"slots": {"size": slot}})).schema.slots["size"]
    assert (read.values, read.synonyms) == (("1", "2", "true", "Big"), {"Big": ("huge",)})


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("    valeus: [a]", "line 3: slots.size.valeus: unknown field 'valeus'; the nearest is 'values'"),
        ("    values: [large]\n    synonyms:\n      larg: [big]", "line 5: .*the nearest is 'large'"),
        ("    values: small, large", "line 3: .*expected a list"),
        ("    description: how big", "line 2: slots.size: a slot needs `values` or a `type`"),
        ("    type: colour", "line 3: slots.size.type: "),
        ("    values: [a]\n  size:\n    values: [b]", "line 4: .*'size' appears twice"),
        ("\tvalues: [a]", "line 3: not valid YAML"),
        ("    values: [a]\nexamples:\n- [a](size) one", "line 5: .*put quotes around"),
        ("    values: [a]\nexamples:\n- one [a](size please", "line 5: .*broken mark"),
        ("    values: [a]\nexamples:\n- one [a] (size)", "line 5: .*broken mark"),
        ("    values: [a]\nexamples:\n- one [a(size) or [a](size)", "line 5: .*broken mark"),
        ('    values: [a]\nexamples:\n- one [a]{"entity":"size"}', "line 5: .*broken mark"),
        ("    values: [a]\nexamples: |\n  - one [a](size)\n  - hello", "line 4: examples: expected a list"),
        ("    values: [a]\nlanguage: English", "line 4: language: expected a language code"),
    ],
)
def test_a_mistake_in_a_schema_is_placed_and_explained(tmp_path, lines, message):
    write(tmp_path / "schema.yaml", f"slots:\n  size:\n{lines}\n")
    with pytest.raises(InvalidFile, match=rf"schema\.yaml, {message}"):
        open_corpus(tmp_path)


@pytest.mark.parametrize(("written", "code"), [("EN", "en"), ("en-GB", "en"), ("de_CH", "de")])
def test_a_language_may_have_any_case_and_a_region(tmp_path, written, code):
    schema = SCHEMA | {"language": written, "examples": ["[noise] a [big](size) (very big) one"]}
    assert open_corpus(write_own(tmp_path, schema)).schema.language == code


def test_a_json_schemas_mistake_has_a_line_too(tmp_path):
    write(tmp_path / "schema.json", json.dumps({"slots": {"size": {"values": ["a", ""]}}}, indent="\t"))
    with pytest.raises(InvalidFile, match=r"line 6: slots\.size\.values\.1: a value cannot be empty"):
        open_corpus(tmp_path)


WORDS = st.sampled_from(
    ["slots", "size", "values", "synonyms", "type", "user", "state", "text", "act", "time", ""]
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(["user", "state", "system_acts", "requested", "edits", "method"]), ANYTHING)
def test_any_content_is_read_or_refused_by_name(tmp_path_factory, field, content):
    folder = tmp_path_factory.getbasetemp() / "anything"
    for attempt in (
        lambda: read_turn(folder, **{field: content}),
        lambda: open_corpus(write_own(folder, {"slots": {"size": content}})),
    ):
        try:
            attempt()
        except InvalidFile as error:
            assert f"{folder}" in str(error) and ", line 1: " in str(error)
