"""`slotstream train`."""

import argparse
from dataclasses import replace
from pathlib import Path

from slotstream.bundle import MANIFEST, open_bundle
from slotstream.errors import InvalidInput
from slotstream_training.advice import advise
from slotstream_training.corpora import open_corpus
from slotstream_training.recipes import RECIPES, recipe_for
from slotstream_training.train import train


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="slotstream train", description="Train a tracker and write its bundle."
    )
    parser.add_argument("data", type=Path, metavar="DATA", help="a corpus folder, or a folder with a schema")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="becomes the bundle")
    parser.add_argument("--recipe", choices=RECIPES, help="default: the one made for this kind of data")
    parser.add_argument("--language", default="en", help="which of WOZ's languages to read")
    parser.add_argument("--epochs", type=_positive, help="default: the recipe's")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--checkpoint",
        type=Path,
        metavar="FILE",
        help="written after each epoch; the same command resumes from it (default: DIR.checkpoint, removed at the end)",
    )
    arguments = parser.parse_args(argv)

    out = arguments.out.absolute()
    if out.exists() and not (out / MANIFEST).exists() and (out.is_file() or any(out.iterdir())):
        raise InvalidInput(f"{arguments.out} exists and is not a bundle; give --out a new or empty folder")
    corpus = open_corpus(arguments.data, arguments.language)
    recipe = RECIPES[arguments.recipe] if arguments.recipe else recipe_for(corpus)
    recipe = replace(recipe, epochs=arguments.epochs or recipe.epochs)
    checkpoint = arguments.checkpoint or out.with_name(f"{out.name}.checkpoint")
    for folder in out.parent, checkpoint.parent:
        folder.mkdir(parents=True, exist_ok=True)

    report, dev_name = train(corpus, recipe, out, checkpoint, arguments.seed)
    if not arguments.checkpoint:
        checkpoint.unlink()
    real = open_bundle(out).manifest.training["dialogues"]
    print(f"Wrote {arguments.out}.", advise(corpus.schema, report, dev_name, real), sep="\n")
