"""An HTTP load generator that costs far less than the servers that it measures."""

import asyncio
import json
import time
import uuid
from collections.abc import Iterator
from itertools import count, cycle
from typing import NamedTuple

import numpy as np
import uvloop

from benchmarks.speed.inputs import Dialogues, fields

_REQUEST = b"POST /v1/sessions/%s/%s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
_REQUEST += b"Content-Length: %d\r\n\r\n%s"
_WARM_UP = 0.15


class Load(NamedTuple):
    per_second: float
    # In milliseconds.
    median: float
    p99: float


def load(
    port: int, model: str, dialogues: Dialogues, clients: int, seconds: float, route: str = "turns"
) -> Load:
    """Each client plays whole dialogues, each in a new session, and sends a turn as soon as it has a reply."""
    bodies = [
        [
            json.dumps({"model": model, "turn_id": str(n), **fields(turn)}).encode()
            for n, turn in enumerate(turns)
        ]
        for turns in dialogues
    ]
    run, sessions = uuid.uuid4().hex[:8], zip(count(), cycle(bodies))
    start = time.perf_counter() + _WARM_UP * seconds
    end, latencies = start + seconds, []

    def requests() -> Iterator[bytes]:
        for number, turns in sessions:
            yield from (_REQUEST % (f"{run}-{number}".encode(), route.encode(), len(b), b) for b in turns)

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests():
            if (sent := time.perf_counter()) > end:
                break
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
            if not head.startswith(b"HTTP/1.1 200"):
                raise RuntimeError(f"the server answered {head[:12]!r}: {body!r}")
            if start < (answered := time.perf_counter()) <= end:
                latencies.append(answered - sent)
        writer.close()

    async def everyone() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    uvloop.run(everyone())
    return Load(len(latencies) / seconds, *(1e3 * np.percentile(latencies, [50, 99])).tolist())
