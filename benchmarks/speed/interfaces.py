"""Every interface that users call, on usual turns and on turns ten times as long."""

import asyncio
import json
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.speed.clock import median_ms, table
from benchmarks.speed.inputs import Dialogues, enlarged, fields
from benchmarks.speed.load import load
from slotstream import AsyncClient, Client, Tracker
from slotstream.blocking import BlockingCalls
from slotstream.bundle import open_bundle
from slotstream.inference.engine import Engine
from slotstream_training.dialogues import Dialogue, LabelledTurn
from slotstream_training.evaluation import evaluate
from tests.servers import RedisServer, Server

BULK_DIALOGUES = 100
# Milliseconds for one turn, or one word, of a model's dialogues.
Measure = Callable[[str, Dialogues], float]


def _calls(model: str, dialogues: Dialogues) -> Iterator[dict[str, Any]]:
    for turns in dialogues:
        session = uuid.uuid4().hex
        yield from ({"session_id": session, "model": model, **fields(turn)} for turn in turns)


def _documents(dialogues: Dialogues) -> list[dict[str, Any]]:
    return [{"turns": [fields(turn) for turn in turns]} for turns in dialogues]


def _bulk(action: Callable[[str, Dialogues], object]) -> Measure:
    def measure(model: str, dialogues: Dialogues) -> float:
        began = time.perf_counter()
        action(model, dialogues[:BULK_DIALOGUES])
        return 1e3 * (time.perf_counter() - began) / sum(map(len, dialogues[:BULK_DIALOGUES]))

    return measure


def _evaluate(model: str, dialogues: Dialogues) -> None:
    labelled = [Dialogue("", tuple(LabelledTurn(turn, {}) for turn in turns)) for turns in dialogues]
    evaluate(Engine(open_bundle(model), "cpu"), labelled)


def measures(server: Server, client: Client, tracker: Tracker, seconds: float) -> dict[str, Measure]:
    def turns(caller: BlockingCalls) -> Measure:
        return lambda model, dialogues: median_ms(
            lambda c: caller.turn(**c), _calls(model, dialogues), seconds
        )

    def partials(caller: BlockingCalls) -> Measure:
        def measure(model: str, dialogues: Dialogues) -> float:
            with caller.stream("stream") as stream:

                def texts() -> Iterator[str]:
                    for turn in (turn for turns in dialogues for turn in turns):
                        stream.start(model=model, system=turn.system)
                        words = turn.user[0].text.split()
                        yield from (" ".join(words[: count + 1]) for count in range(len(words)))

                return median_ms(stream.partial, texts(), seconds)

        return measure

    def http(route: str) -> Measure:
        return lambda model, dialogues: load(server.port, model, dialogues, 1, seconds, route).median

    def async_client(model: str, dialogues: Dialogues) -> float:
        with asyncio.Runner() as runner:
            caller = AsyncClient(server.url)
            result = median_ms(
                lambda call: runner.run(caller.turn(**call)), _calls(model, dialogues), seconds
            )
            runner.run(caller.close())
        return result

    def track_file(model: str, dialogues: Dialogues) -> None:
        path = server.folder / "dialogues.jsonl"
        path.write_text("\n".join(map(json.dumps, _documents(dialogues))))
        command = [sys.executable, "-m", "slotstream", "track", str(path), "--model", model]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    return {
        "POST turns": http("turns"),
        "POST preview": http("preview"),
        "Client.turn": turns(client),
        "AsyncClient.turn": async_client,
        "Tracker.turn": turns(tracker),
        "WebSocket, a word": partials(client),
        "Tracker.stream, a word": partials(tracker),
        "POST /v1/track": _bulk(lambda model, dialogues: client.track(_documents(dialogues), model=model)),
        "track FILE, with start-up": _bulk(track_file),
        "evaluate, with loading": _bulk(_evaluate),
    }


def report(corpora: dict[str, Dialogues], seconds: float, folder: Path) -> None:
    inputs = [(model, sized) for model, usual in corpora.items() for sized in (usual, enlarged(usual))]
    with (
        RedisServer(folder / "redis") as redis,
        Server(folder, redis_url=redis.url) as server,
        Client(server.url, timeout=60) as client,
        Tracker(device="cpu") as tracker,
    ):
        rows = (
            [name, *(measure(*each) for each in inputs)]
            for name, measure in measures(server, client, tracker, seconds / 4).items()
        )
        table(
            "Interfaces, ms a turn",
            ["", *(f"{model}{size}" for model in corpora for size in ("", " ×10"))],
            rows,
        )
