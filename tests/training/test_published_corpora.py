import math

import pytest

from slotstream.errors import InvalidFile
from slotstream.turn import Act, Hypothesis, Turn
from slotstream_training.corpora import open_corpus
from tests.training.layouts import multiwoz_record, write, write_dstc, write_multiwoz, write_woz

WOZ_SLOTS = {"food": ["thai", "barbeque"], "price range": ["cheap", "expensive"], "area": ["centre", "east"]}


def test_woz_turns_carry_text_alone_and_the_schemas_spellings(tmp_path):
    goals = {"price range": " expensive", "area": "center", "name": "lotus"}
    corpus = open_corpus(write_woz(tmp_path, WOZ_SLOTS, [("Hello", "posh, central", goals, ["price range"])]))
    [dialogue] = corpus.read("dev")
    [turn] = dialogue.turns
    assert list(corpus.schema.slots) == ["food", "pricerange", "area"]
    assert "bbq" in corpus.schema.slots["food"].synonyms["barbeque"]
    assert turn.turn == Turn((Hypothesis("posh, central"),), "Hello")
    assert turn.state == {"pricerange": ("expensive",), "area": ("centre",)}
    assert turn.requested == ("pricerange",)
    assert corpus.read("test") == []


@pytest.mark.parametrize(
    ("split", "file", "value"), [("train", "train", "expensive"), ("dev", "validate", "expensiv")]
)
def test_label_typos_are_mended_for_training_only(tmp_path, split, file, value):
    write_woz(tmp_path, WOZ_SLOTS, [("", "dear", {"price range": "expensiv"}, [])], split=file)
    assert open_corpus(tmp_path).read(split)[0].turns[0].state == {"pricerange": (value,)}


@pytest.mark.parametrize(
    ("language", "slot", "label"), [("de", "gegend", "es ist egal"), ("it", "area", "non importa")]
)
def test_woz_in_other_languages_has_one_dontcare(tmp_path, language, slot, label):
    corpus = open_corpus(
        write_woz(tmp_path, {slot: ["x"]}, [("", "?", {slot: label}, [])], language), language
    )
    assert corpus.schema.language == language
    assert corpus.read("dev")[0].turns[0].state == {slot: ("dontcare",)}
    with pytest.raises(InvalidFile, match=f"no WOZ files for the language 'en'; it has: {language}"):
        open_corpus(tmp_path)


def test_dstc_turns_have_flat_acts_shares_and_the_scoring_schedule(tmp_path):
    corpus = open_corpus(write_dstc(tmp_path))
    turns = corpus.read("test")[0].turns
    assert corpus.schema.methods == ("none", "byconstraints", "finished")
    assert [turn.scored for turn in turns] == [False, True, True, True]
    assert turns[0].turn.system_acts == (Act("welcomemsg"),)
    assert turns[1].turn.system_acts == (Act("request", "food"), Act("inform", "count", "12"))
    assert [h.confidence for h in turns[1].turn.user] == pytest.approx(
        [math.e / (1 + math.e), 1 / (1 + math.e)]
    )
    assert (turns[1].transcript, turns[2].requested, turns[3].method) == ("thai food", ("phone",), "finished")


def test_dstc3s_seed_calls_are_its_training_data(tmp_path):
    assert len(open_corpus(write_dstc(tmp_path, "dstc3_seed")).read("train")) == 1


@pytest.mark.parametrize("databases", [True, False])
def test_multiwoz_states_follow_the_users_turn(tmp_path, databases):
    labels = {
        "hotel-semi-parking": "free",
        "hotel-semi-area": "not mentioned",
        "hotel-semi-name": "none",
        "hotel-book-day": "monday|Friday",
        "train-semi-leaveAt": "9:15",
        "train-book-ticket": "3.50",
        "hospital-semi-department": "x-ray",
    }
    record = multiwoz_record(("Hi", {}, "Yes?"), ("A room", labels, "Done"))
    corpus = open_corpus(write_multiwoz(tmp_path, dev=[record], databases=databases))
    first, second = corpus.read("dev")[0].turns
    assert len(corpus.schema.slots) == 30
    assert (first.state, first.turn.system, second.turn.system) == ({}, "", "Yes?")
    assert second.state == {
        "hotel-parking": ("yes",),
        "hotel-bookday": ("monday", "friday"),
        "train-leaveat": ("09:15",),
    }
    assert corpus.read("train") == []


def test_multiwoz_lists_come_from_databases_and_common_training_labels(tmp_path):
    def asks(food):
        return multiwoz_record((food, {"restaurant-semi-food": food}, "No."))

    folder = write_multiwoz(tmp_path, [asks("welsh")] * 4 + [asks("thai and chips")], dev=[asks("cuban")] * 4)
    slots = open_corpus(folder).schema.slots
    assert {"thai", "greek", "welsh"} <= set(slots["restaurant-food"].values)
    assert not {"thai and chips", "cuban"} & set(slots["restaurant-food"].values)
    assert slots["attraction-type"].values == ("swimming pool",)
    assert {"lotus pond", "ely train station"} <= set(slots["taxi-destination"].values)
    assert [slots[name].type for name in ("hotel-stars", "taxi-leaveat", "hotel-parking")] == [
        "number",
        "time",
        "boolean",
    ]


def test_an_alias_is_learned_where_it_means_the_venue(tmp_path):
    named = multiwoz_record(
        ("The Quillfeather please", {"hotel-semi-name": "quillfeather guest house"}, "Ok.")
    )
    once = multiwoz_record(("The olive please", {"restaurant-semi-name": "olive press"}, "Ok."))
    unrelated = multiwoz_record(("I like olive oil", {}, "Ok."))
    slots = open_corpus(write_multiwoz(tmp_path, [named] * 3 + [once] * 3 + [unrelated] * 4)).schema.slots
    assert slots["hotel-name"].synonyms == {"quillfeather guest house": ("quillfeather",)}
    assert slots["taxi-departure"].synonyms == slots["hotel-name"].synonyms
    assert slots["restaurant-name"].synonyms == {}


def test_folders_in_other_shapes_are_refused_with_the_cause(tmp_path):
    with pytest.raises(InvalidFile, match="no known layout"):
        open_corpus(tmp_path)
    with pytest.raises(InvalidFile, match="is not a folder"):
        open_corpus(tmp_path / "absent")
    write(write_woz(tmp_path / "woz", WOZ_SLOTS, []) / "woz_test_en.json", [{"dialogue_idx": 1, "turns": []}])
    with pytest.raises(InvalidFile, match="a record lacks 'dialogue'"):
        open_corpus(tmp_path / "woz").read("test")
    (write_multiwoz(tmp_path / "multiwoz") / "testListFile.txt").unlink()
    with pytest.raises(InvalidFile, match=r"testListFile\.txt is missing"):
        open_corpus(tmp_path / "multiwoz")
