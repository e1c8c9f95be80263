"""`slotstream train`."""

import argparse
from dataclasses import replace
from pathlib import Path

from slotstream.bundle import MANIFEST, open_bundle
from slotstream.errors import InvalidInput
from slotstream_training.advice import advise
from slotstream_training.commands.paper_options import add_paper_options, paper_recipe, positive
from slotstream_training.corpora import open_corpus
from slotstream_training.papers.recipes import PAPER_RECIPES
from slotstream_training.papers.train import train_paper
from slotstream_training.recipes import RECIPES, recipe_for
from slotstream_training.train import train


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="slotstream train", description="Train a tracker and write its bundle."
    )
    parser.add_argument("data", type=Path, metavar="DATA", help="a corpus folder, or a folder with a schema")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="becomes the bundle")
    parser.add_argument(
        "--recipe", choices=[*RECIPES, *PAPER_RECIPES], help="default: the one made for this kind of data"
    )
    parser.add_argument("--language", default="en", help="which of WOZ's languages to read")
    parser.add_argument("--epochs", type=positive, help="default: the recipe's")
    parser.add_argument("--vectors", metavar="FILE", help="a subword table, in place of the shipped one")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--checkpoint",
        type=Path,
        metavar="FILE",
        help="written after each epoch; the same command resumes from it (default: DIR.checkpoint, removed at the end)",
    )
    add_paper_options(parser)
    arguments = parser.parse_args(argv)
    paper = paper_recipe(arguments)

    out = arguments.out.absolute()
    if out.exists() and not (out / MANIFEST).exists() and (out.is_file() or any(out.iterdir())):
        raise InvalidInput(f"{arguments.out} exists and is not a bundle; give --out a new or empty folder")
    corpus = open_corpus(arguments.data, arguments.language)
    checkpoint = arguments.checkpoint or out.with_name(f"{out.name}.checkpoint")
    for folder in out.parent, checkpoint.parent:
        folder.mkdir(parents=True, exist_ok=True)

    if paper:
        report, dev_name = train_paper(corpus, paper, out, checkpoint, arguments.seed, arguments.features)
    else:
        recipe = RECIPES[arguments.recipe] if arguments.recipe else recipe_for(corpus)
        recipe = replace(recipe, epochs=arguments.epochs or recipe.epochs, vectors=arguments.vectors)
        report, dev_name = train(corpus, recipe, out, checkpoint, arguments.seed)
    if not arguments.checkpoint:
        checkpoint.unlink()
    bundle = open_bundle(out)
    advice = advise(bundle.schema, report, dev_name, bundle.manifest.training["dialogues"])
    # After the scores comes advice on examples and synonyms, which the papers' systems do not use.
    print(f"Wrote {arguments.out}.", advice.partition("\n\n")[0] if paper else advice, sep="\n")
