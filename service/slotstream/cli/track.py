"""Read dialogues as JSON Lines, {"id", "turns": [{"system", "user"}]}, and write every turn's state."""

import sys
from pathlib import Path

from pydantic import ValidationError

from slotstream.cli.options import model_parser
from slotstream.errors import InvalidFile, InvalidInput
from slotstream.files import read_json_lines
from slotstream.messages import Dialogue, explain
from slotstream.tracking.catalog import Catalog
from slotstream.tracking.dialogues import track


def _read(path: Path) -> list[Dialogue]:
    dialogues = []
    for number, line in read_json_lines(path):
        try:
            dialogues.append(Dialogue.model_validate(line))
        except ValidationError as error:
            raise InvalidFile(f"{path}, line {number}: {explain(error)}") from None
    return dialogues


def main(argv: list[str]) -> None:
    parser = model_parser("track", __doc__)
    parser.add_argument("file", type=Path, metavar="FILE", help="a .jsonl file, or - for standard input")
    options = parser.parse_args(argv)
    dialogues = _read(Path("/dev/stdin") if options.file == Path("-") else options.file)
    catalog = Catalog(options.model, options.models, options.device, options.values_file)
    try:
        for tracked in track(catalog.engine(catalog.default), dialogues):
            sys.stdout.buffer.write(tracked.model_dump_json().encode() + b"\n")
    except InvalidInput as error:
        raise InvalidFile(f"{options.file}: {error}") from None
    sys.stdout.buffer.flush()
