"""Times slotstream on real dev dialogues. Run it from a clone, on a quiet machine: python -m benchmarks.speed"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.speed.inputs import CORPORA, dev_dialogues
from slotstream.errors import SlotstreamError

PARTS = ("service", "engine", "interfaces", "bert")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "--data", type=Path, default=Path("data"), help=f"holds {', '.join(CORPORA.values())}"
    )
    parser.add_argument("--models", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seconds", type=float, default=4.0, help="the time budget of one measurement")
    options = parser.parse_args()
    try:
        corpora = {model: dev_dialogues(options.data, model) for model in options.models}
    except SlotstreamError as error:
        parser.error(f"{error}; docs/corpora.md says where to get the corpora")
    for part in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            # Imported one by one, so that each part needs only its own libraries.
            import_module(f"benchmarks.speed.{part}").report(corpora, options.seconds, Path(folder))


main()
