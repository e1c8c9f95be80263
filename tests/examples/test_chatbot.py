import sys

import pytest

from tests.programs import ROOT
from tests.servers import Server

UNCLEAR = [{"text": f"{food} food", "confidence": 1} for food in ("thai", "indian", "italian")]


class Bot(Server):
    def __init__(self, folder, tracker):
        super().__init__(folder, url=tracker.url)
        self.command = [
            sys.executable,
            "-m",
            "uvicorn",
            "examples.chatbot:app",
            "--app-dir",
            ROOT,
            "--port",
            str(self.port),
        ]

    def answers(self):
        return "Uvicorn running" in self.log()

    def say(self, conversation, message_id, text):
        body = {"conversation": conversation, "message_id": message_id, "text": text}
        return self.http.post("/chat", json=body).raise_for_status().json()


@pytest.fixture(scope="module")
def bot(server, tmp_path_factory):
    with Bot(tmp_path_factory.mktemp("bot"), server) as running:
        yield running


def test_it_asks_for_what_is_missing_and_then_offers(bot, session):
    exchanges = [
        ("I want thai food", "Which part of town do you have in mind?"),
        ("the north please", "What price range would you like?"),
        ("I don't care", "Lime Leaf serves thai food in the north, in the cheap price range."),
        ("what is their phone number?", "The phone number of Lime Leaf is 01632 960101."),
    ]
    assert [(text, bot.say(session, text, text)["reply"]) for text, _ in exchanges] == exchanges


@pytest.mark.parametrize("answer", ["Yes!", "no"])
def test_it_confirms_a_doubtful_value(bot, server, session, answer):
    doubt = bot.say(session, "1", UNCLEAR)
    assert doubt["reply"] == f"Did you say {doubt['state']['food']}?"
    confirmed = {"reply": "Which part of town do you have in mind?", "state": doubt["state"]}
    denied = {"reply": "What kind of food would you like?", "state": {}}
    for _delivery in range(2):
        assert bot.say(session, "2", answer) == (denied if answer == "no" else confirmed)
    assert server.http.get(f"/v1/sessions/{session}").json()["turn"] == 2


def test_a_message_that_is_delivered_twice_counts_once(bot, server, session):
    assert bot.say(session, "1", "I want thai food") == bot.say(session, "1", "I want thai food")
    assert server.http.get(f"/v1/sessions/{session}").json()["turn"] == 1
