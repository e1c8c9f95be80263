"""One worker over HTTP with Redis on loopback, beside the floor."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.clock import table
from benchmarks.speed.inputs import Dialogues
from benchmarks.speed.load import Load, load
from tests.servers import RedisServer, Server

CLIENTS = 64
LIVE_SESSIONS = 100_000
STAGES = ("read", "prepare", "infer", "commit")


def floor_server(folder: Path, redis: RedisServer) -> Server:
    server = Server(folder)
    server.command = [sys.executable, str(Path(__file__).with_name("floor.py")), str(server.port), redis.url]
    return server


def stage_costs(server: Server) -> list[float]:
    return [server.metric("slotstream_stage_seconds_sum", stage=stage) for stage in STAGES]


def timed(
    server: Server, model: str, dialogues: Dialogues, clients: int, seconds: float
) -> tuple[Load, list[float]]:
    """The load, and the milliseconds that each stage took for one turn."""
    before, turns = stage_costs(server), server.metric("slotstream_turns_total")
    result = load(server.port, model, dialogues, clients, seconds)
    turns = server.metric("slotstream_turns_total") - turns
    return result, [
        1e3 * (after - old) / turns for old, after in zip(before, stage_costs(server), strict=True)
    ]


def usage(server: Server) -> tuple[float, float]:
    """Resident megabytes, and CPU seconds so far. Linux only."""
    stat = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(stat[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6, (int(stat[11]) + int(stat[12])) / os.sysconf(
        "SC_CLK_TCK"
    )


def record_sizes(redis: RedisServer) -> tuple[float, float]:
    sizes = [redis.client.strlen(key) for key in redis.client.scan_iter("slotstream:default:*", 1000)]
    return sum(sizes) / len(sizes) / 1024, max(sizes) / 1024


def report(corpora: dict[str, Dialogues], seconds: float, folder: Path) -> None:
    stages: list[list[object]] = []
    records: list[list[object]] = []
    with RedisServer(folder / "redis") as redis, floor_server(folder, redis) as floor:
        began = time.perf_counter()
        with Server(folder, redis_url=redis.url) as server, Server(folder) as embedded:
            ready = (time.perf_counter() - began) / 2

            def rows() -> Iterator[list[object]]:
                for model, dialogues in corpora.items():
                    base, base_rate = (load(floor.port, model, dialogues, n, seconds) for n in (1, CLIENTS))
                    yield [
                        f"floor, {model}'s bodies",
                        base.median,
                        "",
                        base.p99 / base.median,
                        base_rate.per_second,
                        "",
                    ]
                    for store, target in ("Redis", server), ("SQLite", embedded):
                        (one, alone), (many, batched) = (
                            timed(target, model, dialogues, n, seconds) for n in (1, CLIENTS)
                        )
                        latency = one.median, one.median / base.median, one.p99 / one.median
                        yield [
                            f"{model}, {store}",
                            *latency,
                            many.per_second,
                            many.per_second / base_rate.per_second,
                        ]
                        stages.extend(
                            [[f"{model}, {store}", 1, *alone], [f"{model}, {store}", CLIENTS, *batched]]
                        )
                    records.append([model, *record_sizes(redis)])
                    redis.client.flushall()

            header = ["", "median ms", "over the floor", "p99 / median", "turns/s", "over the floor"]
            table(f"Turns over HTTP: latency with 1 client, throughput with {CLIENTS}", header, rows())
            table("Stages, ms a turn", ["", "clients", *STAGES], stages)
            table("Stored records, KB", ["model", "mean", "largest"], records)

            model, dialogues = next(iter(corpora.items()))
            empty = load(server.port, model, dialogues, CLIENTS, seconds).per_second
            record = redis.client.get(next(redis.client.scan_iter("slotstream:default:*", 1000)))
            for first in range(0, LIVE_SESSIONS, 1000):
                redis.client.mset({f"slotstream:default:live-{first + n}": record for n in range(1000)})
            full = load(server.port, model, dialogues, CLIENTS, seconds).per_second
            resident, busy = usage(server)
            time.sleep(seconds)
            figures = [
                ["seconds until ready", ready],
                ["resident MB after all the runs", resident],
                ["idle CPU, % of a core", 100 * (usage(server)[1] - busy) / seconds],
                [f"throughput with {LIVE_SESSIONS:,} live sessions, over that with none", full / empty],
            ]
            table("The server", ["", "measured"], figures)
