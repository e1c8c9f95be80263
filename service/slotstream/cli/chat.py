"""Type turns and see the state."""

import sys
from contextlib import suppress

from slotstream.cli.options import model_parser
from slotstream.errors import InvalidInput, SlotstreamError
from slotstream.messages import MAX_TTL
from slotstream.replies import Reply
from slotstream.tracker import Tracker

_SESSION = "chat"
_HELP = """Type what the user says, or:
  bot: TEXT          what the bot says before the next turn
  /set SLOT VALUE    /clear SLOT    /undo    /reset    /quit"""


def _show(reply: Reply) -> str:
    width = max(map(len, reply.state), default=0)
    lines = [
        f"{'*' if slot in reply.changed else ' '} {slot:<{width}}  {value}  ({reply.confidence[slot]:.2f})"
        for slot, value in reply.state.items()
    ] or ["  (no slots are set)"]
    if cleared := [slot for slot in reply.changed if slot not in reply.state]:
        lines.append(f"  cleared: {', '.join(cleared)}")
    if reply.requested:
        lines.append(f"  requested: {', '.join(reply.requested)}")
    return "\n".join(lines)


def _command(tracker: Tracker, line: str) -> Reply:
    match line.split(maxsplit=2):
        case ["/set", slot, value]:
            return tracker.update(_SESSION, state={slot: value})
        case ["/clear", slot]:
            return tracker.update(_SESSION, state={slot: None})
        case ["/undo"]:
            return tracker.undo(_SESSION)
        case ["/reset"]:
            return tracker.start(_SESSION)
    raise InvalidInput(_HELP)


def main(argv: list[str]) -> None:
    options = model_parser("chat", __doc__).parse_args(argv)
    tracker = Tracker(
        options.model,
        models=options.models,
        values_file=options.values_file,
        device=options.device,
        ttl_seconds=MAX_TTL,
    )
    model = tracker.start(_SESSION).model
    prompt, system = "", ""
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 (importing it gives input() line editing and history)
        prompt = "> "
        print(f"Model: {model}. {_HELP}")
    with suppress(EOFError), tracker:
        while (line := input(prompt).strip()) != "/quit":
            try:
                if line.lower().startswith("bot:"):
                    system = line[4:].strip()
                elif line.startswith("/"):
                    print(_show(_command(tracker, line)))
                else:
                    print(_show(tracker.turn(_SESSION, line, system=system)))
                    system = ""
            except SlotstreamError as error:
                print(error, file=sys.stderr)
