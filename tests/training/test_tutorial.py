"""Runs the commands of docs/own-domain.md as they are written, but for a shorter training and a free port."""

import json
import re
import shlex
import sys
from contextlib import ExitStack

from slotstream_training.corpora import open_corpus
from tests.programs import ROOT, output, program
from tests.servers import Server
from tests.training.rasa_project import write_project

SHORTER = ["--epochs", "2", "--seed", "0"]


def test_the_tutorial_goes_from_nothing_to_a_served_tracker(tmp_path):
    page = (ROOT / "docs/own-domain.md").read_text("utf-8")
    write_project(tmp_path / "my-rasa-bot")
    printed, states, promised = {}, [], []
    with ExitStack() as stack:
        for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
            if language == "json":
                promised.append(json.loads(block))
                continue
            if language == "yaml":
                (tmp_path / "schema.yaml").write_text(block)
                assert open_corpus(tmp_path).schema.date_slots
                continue
            match shlex.split(block.replace("\\\n", "")):
                case ["slotstream", "serve", *options]:
                    server = Server(tmp_path)
                    server.command += options
                    stack.enter_context(server)
                case ["slotstream", command, *options]:
                    options += SHORTER if command == "train" else []
                    printed[command] = output(
                        sys.executable, "-m", "slotstream", command, *options, cwd=tmp_path
                    )
                case [name, *options]:
                    options = [option.replace("localhost:8000", server.url) for option in options]
                    states.append(json.loads(output(program(name), "--noproxy", "*", *options))["state"])

    assert len(states) == 3
    assert states == promised
    assert "measured on synthetic dialogues" in printed["train"]
    assert "joint" in printed["evaluate"].lower()
    assert "destination" in open_corpus(tmp_path / "my-domain").schema.slots
