"""`slotstream init`."""

import argparse
import io
import shlex
import sys
from importlib.resources import files
from pathlib import Path

import yaml

from slotstream.errors import InvalidInput
from slotstream_training.corpora import SCHEMA_FILES
from slotstream_training.corpora.own import files_named
from slotstream_training.rasa import import_project

_SCHEMA, _DIALOGUES = "schema.yaml", "test.jsonl"


def _write(folder: Path, texts: dict[str, str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InvalidInput(f"{folder} is a file; name a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    if taken := files_named(folder, *SCHEMA_FILES, *texts):
        raise InvalidInput(f"{taken[0]} exists already, so nothing was written; name a new folder")
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
        print(f"Wrote {folder / name}")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="slotstream init", description="Start a domain of your own, from an example or a Rasa project."
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to write the schema")
    parser.add_argument(
        "--from-rasa", type=Path, metavar="PROJECT", help="the folder that holds domain.yml and data/"
    )
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The notes quote the project's own words, which a console's encoding may lack.
        sys.stdout.reconfigure(errors="backslashreplace")

    if arguments.from_rasa:
        schema, notes = import_project(arguments.from_rasa)
        fields = schema.model_dump(mode="json", exclude_defaults=True)
        _write(
            arguments.folder,
            {_SCHEMA: yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=1000)},
        )
        print(f"It has {len(schema.slots)} slots and {len(schema.examples)} examples.")
        for heading, lines in ("Guessed, so check", notes.guessed), ("Not carried over", notes.lost):
            if lines:
                print(f"\n{heading}:", *lines, sep="\n  - ")
    else:
        starter = files("slotstream_training") / "starter"
        _write(
            arguments.folder, {name: (starter / name).read_text("utf-8") for name in (_SCHEMA, _DIALOGUES)}
        )
    out = Path("models", arguments.folder.resolve().name)
    command = shlex.join(["slotstream", "train", str(arguments.folder), "--out", str(out)])
    print(f"\nEdit the schema, then run: {command}")
