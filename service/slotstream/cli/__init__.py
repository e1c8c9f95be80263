"""The `slotstream` command. Each subcommand is a module with `main(argv)`, imported only when it is named."""

import argparse
import importlib
import os
import sys
from importlib.metadata import version

from slotstream.errors import SlotstreamError

_COMMANDS = {
    "serve": ("slotstream.cli", "serve the HTTP and streaming API"),
    "chat": ("slotstream.cli", "type turns, see the state"),
    "track": ("slotstream.cli", "dialogues in, states out, as JSON Lines"),
    "init": ("slotstream_training.commands", "start a domain of your own, from an example or from Rasa"),
    "train": ("slotstream_training.commands", "train a model and write its bundle"),
    "evaluate": ("slotstream_training.commands", "score a model on labelled dialogues"),
    "analyze": ("slotstream_training.commands", "report slot dependencies, errors and incrementality"),
}
_EXTRAS = {
    "torch": "train",
    "onnx": "train",
    "tqdm": "train",
    "scipy": "analyze",
    "matplotlib": "analyze",
    "transformers": "vectors",
}


def _parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<10}{summary}" for name, (_, summary) in _COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="slotstream",
        usage="%(prog)s COMMAND [options]",
        description=f"An online dialogue-state tracker.\n\ncommands:\n{listing}",
        epilog="`slotstream COMMAND --help` lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=version("slotstream"))
    parser.add_argument("command", choices=_COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    return parser


def main(argv: list[str] | None = None) -> None:
    arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    name = arguments[0] if arguments[0] in _COMMANDS else _parser().parse_args(arguments[:1]).command
    try:
        importlib.import_module(f"{_COMMANDS[name][0]}.{name}").main(arguments[1:])
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (SlotstreamError, OSError) as error:
        sys.exit(f"slotstream {name}: {error}")
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in _EXTRAS:
            raise
        sys.exit(
            f"slotstream {name}: {package} is not installed. It comes with the `{_EXTRAS[package]}` extra:"
            f" in a clone, run `pip install '.[{_EXTRAS[package]}]'`."
        )
    except KeyboardInterrupt:
        sys.exit(130)
