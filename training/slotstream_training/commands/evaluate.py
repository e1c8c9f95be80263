"""`slotstream evaluate`: scores a model on labelled dialogues, through the serving engine."""

import argparse
import json
import sys
import time
from pathlib import Path

from slotstream.bundle import open_bundle
from slotstream.errors import InvalidInput
from slotstream.inference.engine import Engine
from slotstream_training.commands.options import SPLITS, add_data_options, check_fit, held_out
from slotstream_training.corpora import open_corpus
from slotstream_training.corpora.dstc import call_list
from slotstream_training.evaluation import evaluate
from slotstream_training.evaluation.display import sections
from slotstream_training.evaluation.featured import featured_metrics, tracker_output
from slotstream_training.evaluation.outcomes import run, with_input
from slotstream_training.evaluation.scores import score


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="slotstream evaluate", description="Scores a model on labelled dialogues."
    )
    parser.add_argument("model", metavar="MODEL", help="a shipped model's name, or a bundle folder")
    add_data_options(parser)
    parser.add_argument("--split", choices=SPLITS, help="default: test, or else dev, or else train")
    heard = parser.add_mutually_exclusive_group()
    heard.add_argument("--one-best", action="store_true", help="give the model the top ASR hypothesis alone")
    heard.add_argument(
        "--transcripts", action="store_true", help="give it what was really said, not the ASR's"
    )
    parser.add_argument("--no-system", action="store_true", help="withhold the system's words and acts")
    parser.add_argument(
        "--errors", type=int, default=10, metavar="N", help="list the N worst errors (default: 10)"
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument(
        "--tracker-output", type=Path, metavar="FILE", help="DSTC: write the challenge's format"
    )
    return parser


def main(argv: list[str]) -> None:
    args = _parser().parse_args(argv)
    bundle, corpus = open_bundle(args.model), open_corpus(args.data, args.language)
    check_fit(bundle, corpus, args.data)
    if args.tracker_output and corpus.kind != "dstc":
        raise InvalidInput(f"--tracker-output is for DSTC2 and DSTC3 calls, which {args.data} does not hold")
    split, dialogues = held_out(corpus, args.data, args.split)
    given = {"one_best": args.one_best, "transcripts": args.transcripts, "no_system": args.no_system}
    dialogues = with_input(dialogues, **given)

    engine = Engine(bundle, args.device)
    started = time.perf_counter()
    outcomes = run(engine, dialogues)
    seconds = time.perf_counter() - started
    report = score(outcomes, bundle.schema.slots, max(args.errors, 0))
    without_energy = evaluate(Engine(bundle, args.device, energy=False), dialogues, worst=0)
    featured = featured_metrics(outcomes, args.data, split) if corpus.kind == "dstc" else {}

    if args.json:
        document: dict[str, object] = {
            "model": bundle.name,
            "fingerprint": bundle.fingerprint,
            "data": str(args.data),
            "split": split,
        }
        document |= {"input": given, **report.as_json(), "without_energy": without_energy.summary()}
        document["featured"] = {name: figures.as_json() for name, figures in featured.items()} or None
        json.dump(document, sys.stdout, indent=2)
        print()
    else:
        options = "".join(f", {name.replace('_', ' ')}" for name, chosen in given.items() if chosen)
        print(f"{bundle.name} on {args.data}, {split}: {report.dialogues:,} dialogues{options}")
        print("\n\n".join(sections(report, without_energy, featured)))
    if args.tracker_output and (calls := call_list(args.data, split)):
        args.tracker_output.write_text(
            json.dumps(tracker_output(outcomes, calls.stem, seconds)), encoding="utf-8"
        )
