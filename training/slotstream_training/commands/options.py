"""What `evaluate` and `analyze` share: which data to read, and whether a model suits it."""

import argparse
import sys
from pathlib import Path
from typing import get_args

from slotstream.bundle import Bundle
from slotstream.errors import InvalidInput
from slotstream.inference.engine import Device
from slotstream_training.dialogues import Corpus, Dialogue, Split

SPLITS: tuple[Split, ...] = ("train", "dev", "test")


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a corpus folder, or a folder with a schema")
    parser.add_argument("--language", default="en", help="WOZ only: en (default), de or it")
    parser.add_argument("--device", choices=get_args(Device), default="auto", help="where the model runs")


def held_out(corpus: Corpus, folder: Path, asked: Split | None) -> tuple[Split, list[Dialogue]]:
    """The split asked for, or else the one that a model is least likely to have seen."""
    for split in [asked] if asked else reversed(SPLITS):
        if dialogues := corpus.read(split):
            if split == "train" and not asked:
                print(
                    f"{folder} has only training dialogues; scores on them flatter a model.", file=sys.stderr
                )
            return split, dialogues
    raise InvalidInput(f"{folder} has no {asked or 'labelled'} dialogues")


def check_fit(bundle: Bundle, corpus: Corpus, folder: Path) -> None:
    labelled = corpus.schema.slots
    missing = [slot for slot in labelled if slot not in bundle.schema.slots]
    if len(missing) == len(labelled):
        raise InvalidInput(
            f"the model {bundle.name!r} tracks {', '.join(bundle.schema.slots)}, but {folder} labels"
            f" {', '.join(labelled)}; choose a model trained for this data"
        )
    if missing:
        print(
            f"{bundle.name} does not track {', '.join(missing)}; their labels count as errors.",
            file=sys.stderr,
        )
