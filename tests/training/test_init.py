import subprocess
import sys
from random import Random

import pytest

from slotstream.cli import main
from slotstream.errors import InvalidFile
from slotstream.schema import Slot
from slotstream_training.corpora import open_corpus
from slotstream_training.rasa import import_project
from slotstream_training.synthesis import Synthesiser
from tests.training.rasa_project import DOMAIN, NLU, write_project


def made_up(schema):
    synthesiser, rng = Synthesiser(schema), Random(0)
    return [turn for _ in range(300) for turn in synthesiser.dialogue(rng).turns]


def test_the_example_uses_five_types_and_its_bot_asks_its_questions(tmp_path):
    main(["init", str(tmp_path)])
    corpus = open_corpus(tmp_path)
    assert {slot.type for slot in corpus.schema.slots.values()} == {
        "list",
        "number",
        "time",
        "boolean",
        "text",
    }
    assert len(corpus.read("test")) == 3
    said = " ".join(turn.turn.system for turn in made_up(corpus.schema))
    assert all(any(q in said for q in slot.questions) for slot in corpus.schema.slots.values())


@pytest.mark.parametrize("name", ["schema.yaml", "Schema.json", "test.jsonl"])
def test_nothing_is_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(SystemExit, match=f"{name} exists already"):
        main(["init", str(tmp_path)])
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_init_needs_no_training_extra(tmp_path):
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'onnx', 'tqdm', 'scipy', 'matplotlib']));"
        "from slotstream.cli import main; main(['init', 'a']); main(['init', 'b', '--from-rasa', 'bot'])"
    )
    write_project(tmp_path / "bot")
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("[ab]/schema.yaml"))) == 2


def test_a_rasa_project_becomes_a_schema_that_can_be_trained_on(tmp_path, capsys):
    main(["init", str(tmp_path / "out"), "--from-rasa", str(write_project(tmp_path / "bot"))])
    schema = open_corpus(tmp_path / "out").schema
    city = {
        "type": "text",
        "values": ("Zürich", "New York", "Oslo", "no"),
        "synonyms": {"New York": ("NYC", "the big apple")},
    }
    assert schema.slots == {
        "origin": Slot(**city, questions=("Where from?",)),
        "destination": Slot(**city, questions=("Where to?",)),
        "cabin": Slot(values=("economy", "Business"), synonyms={"economy": ("coach",)}),
        "seats": Slot(type="number"),
        "travel_date": Slot(type="date"),
        "insured": Slot(type="boolean"),
        "airline": Slot(type="text", values=("Skyway",)),
    }
    assert schema.examples == (
        "from [Zürich](origin) to [NYC](destination)",
        "[two](seats) seats in [coach](cabin) with [Skyway](airline)",
        "[3](seats) in [business](cabin)",
    )
    assert {slot for turn in made_up(schema) for slot in turn.state} == schema.slots.keys()
    guessed, lost = capsys.readouterr().out.split("Not carried over")
    assert all(f"- {slot}: " in guessed for slot in ("seats", "travel_date", "airline"))
    for thing in (
        *(
            "booking_code",
            "logged_in",
            "stories (1)",
            "greet (1)",
            "several values: book (1)",
            "initial value",
        ),
        *("cabin: first", "credit", "pet", "utter_greet", "utter_ask_trip_form_destination"),
    ):
        assert thing in lost


def test_a_domain_folder_saved_on_windows_reads_the_same(tmp_path):
    slots, responses = DOMAIN.split("responses:")
    files = {
        "domain/slots.yml": slots,
        "domain/more/say.YAML": f"responses:{responses}",
        "data/a/nlu.yml": NLU,
    }
    saved = {
        name: "\ufeff" + text.replace("\n", "\r\n").replace(": New York", ": New\xa0York")
        for name, text in files.items()
    }
    assert (
        import_project(write_project(tmp_path / "a", saved))[0]
        == import_project(write_project(tmp_path / "b"))[0]
    )


def test_rasa_2_keeps_mappings_in_forms_or_fills_slots_by_name(tmp_path):
    domain = """
slots: {guests: {type: unfeaturized}, cuisine: {type: text}}
forms: {table: {required_slots: {guests: [{type: from_entity, entity: number}]}}}
"""
    nlu = "nlu:\n- intent: inform\n  examples: |\n    - [thai](cuisine) for [4](number)\n"
    schema, _ = import_project(write_project(tmp_path, {"domain.yml": domain, "data/nlu.yml": nlu}))
    assert schema.slots == {"guests": Slot(type="number"), "cuisine": Slot(type="text", values=("thai",))}
    assert schema.examples == ("[thai](cuisine) for [4](guests)",)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"role": "from"}', '"role": from}', r"nlu\.yml, line 7: in the example .* is not a label"),
        ("(airline)", "(airline", r"nlu\.yml, line 7: .* has an unclosed bracket"),
        ("- hello", "hello", r"nlu\.yml, line 4: the example 'hello' does not start with a dash"),
        ("- lookup:", "- lookups:", r"nlu\.yml, line 21: expected an `intent`"),
    ],
)
def test_a_mistake_names_its_file_and_line(tmp_path, old, new, complaint):
    with pytest.raises(InvalidFile, match=complaint):
        import_project(write_project(tmp_path, {"domain.yml": DOMAIN, "data/nlu.yml": NLU.replace(old, new)}))


def test_another_folder_is_no_rasa_project(tmp_path):
    with pytest.raises(SystemExit, match="not a Rasa project"):
        main(["init", str(tmp_path / "out"), "--from-rasa", str(tmp_path)])
    assert not (tmp_path / "out").exists()
