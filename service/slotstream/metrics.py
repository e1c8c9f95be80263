"""Prometheus metrics. Every label value comes from the code or the operator, never from a request."""

import logging
import os
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

from slotstream.errors import SlotstreamError
from slotstream.inference.engine import Prepared
from slotstream.inference.memory import Memory

# Set for the workers of `serve --workers`, which then count in files there.
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
LOW_CONFIDENCE = 0.7

_SECONDS = (5e-5, 1e-4, 2.5e-4, 5e-4, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_HEALTH = {
    "turns": "Turns stored.",
    "low_confidence_turns": f"Turns after which some slot's best guess is below {LOW_CONFIDENCE}.",
    "words": "Words in stored turns.",
    "unknown_words": "Words in stored turns that the model does not know.",
}


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"slotstream_{name}", text, labels, registry=registry)

        def gauge(name: str, text: str) -> Gauge:
            return Gauge(f"slotstream_{name}", text, registry=registry, multiprocess_mode="livesum")

        def histogram(name: str, text: str, buckets: Sequence[float], *labels: str) -> Histogram:
            return Histogram(f"slotstream_{name}", text, labels, registry=registry, buckets=buckets)

        requests = counter("requests", "Requests and stream messages answered.", "route", "outcome", "status")
        durations = histogram("request_seconds", "Time from a request to its reply.", _SECONDS, "route")
        stages = histogram("stage_seconds", "Time that one batch spent in a stage.", _SECONDS, "stage")
        store_errors = counter(
            "store_errors", "Reads, commits and readiness checks that failed.", "operation"
        )
        health = [counter(name, text, "model") for name, text in _HEALTH.items()]
        # labels() costs more than the counting does.
        self._requests, self.duration = cache(requests.labels), cache(durations.labels)
        self._health = cache(lambda model: [each.labels(model) for each in health])

        self._queue, self.read, self.prepare, self.infer, self.commit = map(
            stages.labels, ("queue", "read", "prepare", "infer", "commit")
        )
        self._store_errors = {name: store_errors.labels(name) for name in ("read", "commit", "check")}
        self._quiet_until = 0.0
        self.conflicts = counter("conflicts", "Commits run again because another writer came first.")
        self.batch_size = histogram("batch_size", "Turns in one model run.", (1, 2, 4, 8, 16, 32, 64, 256))
        self._depth = gauge("queue_depth", "Requests waiting when the latest batch began.")
        self.streams = gauge("open_streams", "Open WebSockets.")
        self._models = Gauge(
            "slotstream_model_info",
            "The models served.",
            ("model", "fingerprint", "device"),
            registry=registry,
            multiprocess_mode="livemax",
        )

    def serve_model(self, name: str, fingerprint: str, device: str) -> None:
        self._models.labels(name, fingerprint, device).set(1)
        self._health(name)

    def request(self, route: str, outcome: str, status: int, seconds: float) -> None:
        self._requests(route, outcome, status).inc()
        self.duration(route).observe(seconds)

    def queue(self, depth: int, wait: float) -> None:
        self._depth.set(depth)
        if depth:
            self._queue.observe(wait)

    def store_failed(self, operation: str, error: SlotstreamError) -> None:
        self._store_errors[operation].inc()
        # An outage fails every request, and one line in a while says as much as thousands.
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + 10
            logging.getLogger("slotstream").warning("A store %s failed: %s", operation, error)

    def turns(self, model: str, stored: Sequence[tuple[Prepared, Memory]]) -> None:
        turns, doubtful, words, unknown = self._health(model)
        turns.inc(len(stored))
        doubtful.inc(sum([_is_doubtful(memory) for _, memory in stored]))
        words.inc(sum([prepared.words for prepared, _ in stored]))
        unknown.inc(sum([prepared.unknown_words for prepared, _ in stored]))

    def render(self) -> bytes:
        folder = os.environ.get(SHARED_FOLDER)
        if not folder:
            return generate_latest(self._registry)
        _forget_dead_workers(Path(folder))
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return generate_latest(registry)


def _is_doubtful(memory: Memory) -> bool:
    return any(next(iter(values.values())) < LOW_CONFIDENCE for values in memory.belief.values())


def _forget_dead_workers(folder: Path) -> None:
    """A killed worker's counts stay in the totals, but its gauges must go."""
    # On Windows, signal 0 is not a mere question.
    for path in folder.glob("gauge_live*.db") if os.name == "posix" else ():
        try:
            os.kill(int(path.stem.rpartition("_")[2]), 0)
        except ProcessLookupError:
            path.unlink(missing_ok=True)
