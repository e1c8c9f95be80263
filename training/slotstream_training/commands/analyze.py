"""`slotstream analyze`: slot dependencies in any data, and a model's errors and incrementality on it."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from slotstream.bundle import Bundle, open_bundle
from slotstream.errors import InvalidInput
from slotstream.inference.engine import Engine
from slotstream_training.analysis import sections
from slotstream_training.analysis.incrementality import incrementality
from slotstream_training.analysis.page import Section, page
from slotstream_training.commands.options import SPLITS, add_data_options, check_fit, held_out
from slotstream_training.corpora import open_corpus
from slotstream_training.dialogues import Corpus
from slotstream_training.evaluation.outcomes import run, with_input

_PRINTED_ROWS = 32


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="slotstream analyze",
        description="Reports slot dependencies and, for a model, its errors and incrementality.",
    )
    add_data_options(parser)
    parser.add_argument("--model", help="a shipped model's name, or a bundle folder")
    parser.add_argument(
        "--against", metavar="MODEL", help="its baseline (default: itself with no energy loop)"
    )
    parser.add_argument(
        "--split", choices=SPLITS, help="default: all for the labels; test, or else dev, for a model"
    )
    parser.add_argument(
        "--out", type=Path, default="slotstream-analysis.html", metavar="FILE", help="default: %(default)s"
    )
    return parser


def main(argv: list[str]) -> None:
    args = _parser().parse_args(argv)
    if args.against and not args.model:
        raise InvalidInput("--against names the baseline of a model; give --model too")
    if args.out.is_dir() or not args.out.parent.is_dir():
        raise InvalidInput(f"--out {args.out} must name a file in a folder that exists")
    corpus = open_corpus(args.data, args.language)
    bundles = [open_bundle(name) for name in (args.model, args.against) if name]
    for bundle in bundles:
        check_fit(bundle, corpus, args.data)

    report = []
    for section in _sections(args, corpus, bundles):
        report.append(section)
        print(f"== {section.title} ==\n{section.note}\n")
        for table in section.tables:
            more = len(table.rows) - _PRINTED_ROWS
            print(table._replace(rows=table.rows[:_PRINTED_ROWS]))
            print(f"  ... and {more} more in the report\n" if more > 0 else "", flush=True)
    subject = args.data.resolve().name + (f" with {bundles[0].name}" if bundles else "")
    args.out.write_text(page(f"Analysis of {subject}", report), encoding="utf-8")
    print(f"Wrote {args.out}")


def _sections(args: argparse.Namespace, corpus: Corpus, bundles: list[Bundle]) -> Iterator[Section]:
    slots = list(corpus.schema.slots)
    read = {
        split: found for split in ([args.split] if args.split else SPLITS) if (found := corpus.read(split))
    }
    if not read:
        raise InvalidInput(f"{args.data} has no {args.split or 'labelled'} dialogues")
    yield sections.label_section(
        [t for ds in read.values() for d in ds for t in d.turns], slots, ", ".join(read)
    )
    if not bundles:
        return

    split, dialogues = held_out(corpus, args.data, args.split)
    model, *others = bundles
    engine = Engine(model, args.device)
    baseline = Engine(others[0], args.device) if others else Engine(model, args.device, energy=False)
    name = others[0].name if others else "no energy loop"
    runs = {model.name: run(engine, dialogues)}
    runs[f"{name} (baseline)" if name in runs else name] = run(baseline, dialogues)
    yield sections.prediction_section(runs, slots, split)
    yield sections.error_section(runs, slots, split)
    streamed = run(engine, with_input(dialogues, one_best=True))
    yield sections.incremental_section(incrementality(engine, streamed), split)
