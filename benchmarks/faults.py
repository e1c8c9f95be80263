"""Many clients send turns while servers are killed with -9 and Redis restarts from its append-only file.

Every acknowledged turn must be there exactly once, and every state must equal an in-process replay.
Run it from a clone: python -m benchmarks.faults
"""

import argparse
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count, permutations
from pathlib import Path

from slotstream import Client, Tracker
from slotstream.errors import SessionNotFound, Unavailable
from tests.servers import RedisServer, Server

SENTENCES = [
    *[f"i want {food} food" for food in ("thai", "indian", "italian", "chinese", "french")],
    *[f"somewhere in the {area}" for area in ("north", "south", "east", "west", "centre")],
    *[f"a {price} restaurant please" for price in ("cheap", "moderate", "expensive")],
    *["what is the phone number", "ok", ""],
]
TURNS_A_SESSION = 12
# Two callers write to each session, so commits race as well.
WRITERS = 2


def converse(number, clients, stop, seed):
    """Returns the acknowledged (text, reply) pairs, and how many attempts failed."""
    choices, acknowledged, failures = random.Random(f"{seed} {number}"), [], 0
    for sent in count():
        if stop.is_set():
            break
        session, text = f"s{number // WRITERS}-{sent // TURNS_A_SESSION}", choices.choice(SENTENCES)
        for attempt in count():
            try:
                reply = choices.choice(clients).turn(session, text, turn_id=f"{number}-{sent}")
                break
            except Unavailable:
                if attempt > 2000:
                    raise
                failures += 1
                time.sleep(0.03)
        acknowledged.append((text, reply))
    return acknowledged, failures


def break_things(servers, redis, seconds, seed):
    choices, done, deadline = random.Random(seed), Counter(), time.monotonic() + seconds
    while time.monotonic() < deadline or done["Redis restarts"] == 0:
        time.sleep(choices.uniform(0.3, 0.8))
        victim = redis if done.total() % 3 == 2 else choices.choice(servers)
        victim.kill()
        victim.start()
        done["Redis restarts" if victim is redis else "server kills"] += 1
    time.sleep(0.5)
    return done


def check(acknowledged, client):
    """Returns what is wrong, a line for each session."""
    sessions = {}
    for text, reply in acknowledged:
        sessions.setdefault(reply.session_id, []).append((text, reply))
    with Tracker(device="cpu") as tracker:
        faults = {name: fault_in(name, turns, client, tracker) for name, turns in sessions.items()}
    return [f"{name}: {fault}" for name, fault in faults.items() if fault]


def fault_in(name, turns, client, tracker):
    stored = None
    with suppress(SessionNotFound):
        stored = client.get(name)
    if stored is None or stored.turn != len(turns):
        return f"{len(turns)} turns were acknowledged, and {stored.turn if stored else 0} are stored"
    numbered = {reply.turn: (text, reply) for text, reply in turns if not reply.replay}
    # A retry that the other writer overtook is not told its number: it has one of those that are left.
    overtaken = [text for text, reply in turns if reply.replay]
    gaps = [number for number in range(1, len(turns) + 1) if number not in numbered]
    if len(gaps) != len(overtaken):
        return "two turns were given one number"
    for order in permutations(overtaken):
        script = {number: text for number, (text, _) in numbered.items()} | dict(
            zip(gaps, order, strict=True)
        )
        [replayed] = tracker.track([{"turns": [{"user": script[number]} for number in sorted(script)]}])
        if all(agree(replayed.turns[reply.turn - 1], reply) for reply in [stored, *(r for _, r in turns)]):
            return None
    return "its states differ from a replay"


def agree(one, other):
    return one.state == other.state and all(
        abs(p - other.confidence[s]) < 0.01 for s, p in one.confidence.items()
    )


def run(folder, seconds, callers, seed=0, persistence=("appendonly yes", "appendfsync always")):
    with ExitStack() as stack:
        redis = stack.enter_context(RedisServer(folder / "redis", *persistence))
        servers = [stack.enter_context(Server(folder, redis_url=redis.url)) for _ in range(2)]
        clients = [stack.enter_context(Client(server.url, timeout=30, retries=0)) for server in servers]
        stop = threading.Event()
        with ThreadPoolExecutor(callers) as pool:
            running = [pool.submit(converse, number, clients, stop, seed) for number in range(callers)]
            try:
                counts = break_things(servers, redis, seconds, seed)
            finally:
                stop.set()
        acknowledged = [pair for caller in running for pair in caller.result()[0]]
        counts["acknowledged turns"] = len(acknowledged)
        counts["failed attempts"] = sum(caller.result()[1] for caller in running)
        return counts, check(acknowledged, stack.enter_context(Client(servers[0].url, timeout=30)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--callers", type=int, default=32)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        counts, faults = run(Path(folder), options.seconds, options.callers, options.seed)
    print(", ".join(f"{number:,} {name}" for name, number in counts.items()))
    print("\n".join(faults) or "Every acknowledged turn is stored once, and every state equals its replay.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
