"""A real rasa-sdk action server, called as Rasa calls it."""

import itertools
import sys

import httpx
import pytest
import rasa_sdk
from rasa_sdk import events

from tests.servers import Server

ACTIONS = """
from slotstream.integrations.rasa import TrackSlots

class Track(TrackSlots):
    url = {url!r}
    rename = {{"food": "cuisine"}}
    seconds = 30

    def name(self):
        return "action_track"

class Hasty(Track):
    seconds = 0.2

    def name(self):
        return "action_hasty"
"""
CLOCK = itertools.count(1)


class ActionServer(Server):
    def __init__(self, folder, tracker):
        super().__init__(folder)
        (self.folder / "actions.py").write_text(ACTIONS.format(url=tracker.url))
        self.command = [sys.executable, "-m", "rasa_sdk", "--actions", "actions", "--port", str(self.port)]
        self.env["SANIC_HOST"] = "127.0.0.1"

    def answers(self):
        try:
            return self.http.get("/health").is_success
        except httpx.TransportError:
            return False


class Conversation:
    """Rasa's side: the events, and the slots that they give. The domain has no `pricerange`."""

    def __init__(self, actions, sender):
        self._actions, self._sender, self._events = actions, sender, []
        self.slots = {"cuisine": None, "area": None, "name": None}
        self.add(events.SessionStarted())

    def add(self, *new):
        for event in new:
            self._events.append(event | {"timestamp": next(CLOCK)})
            if event["event"] == "slot":
                self.slots[event["name"]] = event["value"]
            elif event["event"] in ("restart", "reset_slots"):
                self.slots = dict.fromkeys(self.slots)

    def hear(self, text, bot=None):
        self.add(*([events.BotUttered(bot)] if bot else []))
        self.add(events.ActionExecuted("action_listen"), events.UserUttered(text))

    def call(self, action="action_track"):
        tracker = {"sender_id": self._sender, "slots": self.slots, "events": self._events}
        body = {
            "next_action": action,
            "tracker": tracker,
            "domain": {"slots": {}},
            "version": rasa_sdk.__version__,
        }
        return self._actions.http.post("/webhook", json=body).raise_for_status().json()["events"]

    def say(self, text, bot=None, action="action_track"):
        self.hear(text, bot)
        self.add(*(new := self.call(action)))
        return {event["name"]: event["value"] for event in new}


@pytest.fixture(scope="module")
def actions(server, tmp_path_factory):
    with ActionServer(tmp_path_factory.mktemp("actions"), server) as running:
        yield running


@pytest.fixture
def rasa(actions, session):
    return Conversation(actions, session)


def test_only_the_subclasses_are_registered(actions):
    assert sorted(action["name"] for action in actions.http.get("/actions").json()) == [
        "action_hasty",
        "action_track",
    ]


def test_it_sets_the_domains_slots_that_changed(rasa):
    assert rasa.say("I want cheap thai food") == {"cuisine": "thai"}
    assert rasa.say("I don't care", bot="Which part of town?") == {"area": "dontcare"}
    assert rasa.say('/inform{"cuisine": "greek"}') == {}


def test_a_repeated_run_gives_the_same_events_and_no_second_turn(rasa, server):
    before = server.metric("slotstream_turns_total")
    rasa.hear("I want thai food")
    assert rasa.call() == rasa.call() == [events.SlotSet("cuisine", "thai")]
    assert server.metric("slotstream_turns_total") == before + 1


@pytest.mark.parametrize(
    ("edit", "value"),
    [
        (events.SlotSet("cuisine", None), None),
        (events.SlotSet("cuisine", "greek"), "greek"),
        (events.SlotSet("cuisine", "the chef's surprise"), "the chef's surprise"),
        (events.AllSlotsReset(), None),
        (events.Restarted(), None),
    ],
)
def test_what_another_action_did_holds_until_the_user_speaks_of_it(rasa, edit, value):
    rasa.say("I want thai food")
    rasa.add(edit)
    assert rasa.say("in the north") == {"area": "north"}
    assert rasa.slots["cuisine"] == value
    assert rasa.say("I want thai food") == {"cuisine": "thai"}


def test_a_rewound_message_is_forgotten(rasa):
    rasa.say("I want thai food")
    rasa.say("in the north")
    rasa.add(events.UserUtteranceReverted())
    rasa.slots["area"] = None
    assert rasa.say("make it indian food") == {"cuisine": "indian"}


def test_a_message_past_the_limit_blocks_no_later_one(rasa):
    assert rasa.say("word " * 2000) == {}
    assert rasa.say("I want thai food") == {"cuisine": "thai"}


def test_a_stalled_tracker_sets_nothing_and_the_next_run_catches_up(rasa, stalled):
    with stalled():
        assert rasa.say("I want thai food", action="action_hasty") == {}
    assert rasa.say("in the north") == {"cuisine": "thai", "area": "north"}
