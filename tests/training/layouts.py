"""Writes tiny, model-written corpora in each publisher's layout."""

import json
from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "data"


def real_corpus(name):
    if not (DATA / name).is_dir():
        pytest.skip(f"data/{name} is not downloaded")
    return DATA / name


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def write_own(folder, schema, **splits):
    write(folder / "schema.json", schema)
    for split, dialogues in splits.items():
        write(folder / f"{split}.jsonl", "".join(json.dumps(dialogue) + "\n" for dialogue in dialogues))
    return folder


def write_woz(folder, informable, turns, language="en", split="validate"):
    """A turn is (system, user, goals, requested slots)."""
    ontology = {"requestable": ["phone", *informable], "informable": {"request": ["phone"], **informable}}
    write(folder / f"ontology_dstc2_{language}.json", ontology)
    entries = [
        {
            "system_transcript": system,
            "system_acts": ["food", ["area", "north"]],
            "transcript": user,
            "belief_state": [{"act": "inform", "slots": [list(goal)]} for goal in goals.items()]
            + [{"act": "request", "slots": [["slot", slot]]} for slot in requested],
        }
        for system, user, goals, requested in turns
    ]
    write(folder / f"woz_{split}_{language}.json", [{"dialogue_idx": 7, "dialogue": entries}])
    return folder


def act(name, *pair):
    return {"act": name, "slots": [list(pair)] if pair else []}


def call_turn(system, asr, slu, goals, method="byconstraints", requested=(), said="what was said"):
    live = {
        "asr-hyps": [{"asr-hyp": text, "score": score} for text, score in asr],
        "slu-hyps": [{"slu-hyp": acts, "score": score} for score, acts in slu],
    }
    label = {
        "goal-labels": goals,
        "method-label": method,
        "requested-slots": requested,
        "transcription": said,
    }
    return {"output": {"transcript": "Go on.", "dialog-acts": system}, "input": {"live": live}}, label


CALL = [
    call_turn([act("welcomemsg")], [("hum", -0.1)], [(1.0, [])], {}, method="none"),
    call_turn(
        [act("request", "slot", "food"), act("inform", "count", 12)],
        [("tie food", -1000.0), ("thai food", -1001.0)],
        [(0.6, [act("inform", "food", "thai")]), (0.4, [])],
        {"food": "thai"},
        said="thai food",
    ),
    call_turn(
        [act("offer", "name", "lotus")],
        [("phone number", 0.0)],
        [(0.8, [act("request", "slot", "phone")]), (0.2, [act("request", "slot", "addr")])],
        {"food": "thai"},
        requested=["phone"],
    ),
    call_turn(
        [act("inform", "phone", "555")], [("bye", 0.0)], [(1.0, [act("bye")])], {"food": "thai"}, "finished"
    ),
]


def write_dstc(folder, list_name="dstc2_test"):
    ontology = {
        "informable": {
            "name": ["lotus"],
            "area": ["north"],
            "food": ["thai", "greek"],
            "pricerange": ["cheap"],
        },
        "requestable": ["phone", "addr"],
        "method": ["none", "byconstraints", "finished"],
    }
    write(folder / "scripts/config/ontology_dstc2.json", ontology)
    write(folder / f"scripts/config/{list_name}.flist", "day/call-1\n")
    for name, turns in zip(("log", "label"), zip(*CALL, strict=True), strict=True):
        write(folder / f"data/day/call-1/{name}.json", {"session-id": "call-1", "turns": turns})
    return folder


def multiwoz_record(*turns):
    """A turn is (user, labels, reply), with labels spelt like `hotel-book-day` or `train-semi-leaveAt`."""
    log = []
    for user, labels, reply in turns:
        metadata = {"police": {"semi": {}, "book": {"booked": []}}}
        for key, value in labels.items():
            domain, part, slot = key.split("-")
            metadata.setdefault(domain, {"semi": {}, "book": {"booked": [{"name": "x"}]}})[part][slot] = value
        log += [{"text": user, "metadata": {}}, {"text": reply, "metadata": metadata}]
    return {"goal": {}, "log": log}


def write_multiwoz(folder, train=(), dev=(), databases=True):
    records = {f"T{n}.json": record for n, record in enumerate(train)}
    held_out = {f"D{n}.json": record for n, record in enumerate(dev)}
    write(folder / "data.json", records | held_out)
    write(folder / "valListFile.txt", "\n".join(held_out))
    write(folder / "testListFile.txt", "")
    tables = {
        "hotel": [
            {
                "name": "quillfeather guest house",
                "area": "north",
                "pricerange": "cheap",
                "type": "guesthouse",
            },
            {"name": "the marlowe hotel", "area": "centre", "pricerange": "expensive", "type": "hotel"},
        ],
        "restaurant": [
            {
                "name": "Lotus Pond",
                "food": "thai",
                "area": "north",
                "pricerange": "cheap",
                "location": [1, 2],
            },
            {"name": "olive press", "food": "greek", "area": "centre", "pricerange": "expensive"},
        ],
        "attraction": [{"name": "fenside lido", "type": "swimmingpool", "area": "north"}],
        "train": [
            {"departure": a, "destination": b} for a, b in (("ely", "cambridge"), ("cambridge", "ely"))
        ],
    }
    for domain, rows in tables.items() if databases else ():
        write(folder / f"{domain}_db.json", rows)
    return folder
