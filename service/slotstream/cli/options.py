"""The options by which `chat` and `track` choose their model."""

import argparse
from pathlib import Path
from typing import get_args

from slotstream.inference.engine import Device
from slotstream.tracking.catalog import DEFAULT_MODEL


def model_parser(command: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"slotstream {command}", description=description)
    parser.add_argument(
        "--model", default=DEFAULT_MODEL, help="a name or a bundle folder (default: %(default)s)"
    )
    parser.add_argument("--models", type=Path, metavar="DIR", help="also look for the name under this folder")
    parser.add_argument("--values-file", type=Path, metavar="FILE", help="values and synonyms to add")
    parser.add_argument("--device", choices=get_args(Device), default="auto", help="where the model runs")
    return parser
