import os
import signal
from contextlib import contextmanager

import pytest

from slotstream import AsyncClient, Tracker


@pytest.fixture
async def client(server):
    async with AsyncClient(server.url, timeout=60) as connected:
        yield connected


@pytest.fixture
def stalled(server):
    """Within it the server takes connections and answers nothing, the worst outage for a caller."""

    @contextmanager
    def stall():
        os.kill(server.process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(server.process.pid, signal.SIGCONT)

    return stall


@pytest.fixture
def holds(server):
    """Asserts that a session is exactly what these (system, user) turns give."""

    def check(session, *turns):
        with Tracker(device="cpu") as tracker:
            for system, user in turns:
                expected = tracker.turn(session, user, system=system)
        stored = server.http.get(f"/v1/sessions/{session}").json()
        assert (stored["turn"], stored["state"]) == (len(turns), expected.state)
        assert stored["confidence"] == pytest.approx(expected.confidence, abs=2e-4)

    return check
