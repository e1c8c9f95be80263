"""A restaurant bot's backend. It asks for missing slots, confirms doubtful ones, and keeps no state itself.

slotstream serve &
uvicorn examples.chatbot:app --port 8080
curl 127.0.0.1:8080/chat --json '{"conversation": "c1", "message_id": "m1", "text": "thai food"}'
"""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from slotstream import AsyncClient, Reply, SlotstreamError
from slotstream.errors import IdReused, SessionNotFound
from slotstream.messages import User

SURE = 0.8
GREETING = "Hello! What kind of restaurant are you looking for?"
QUESTIONS = {
    "food": "What kind of food would you like?",
    "area": "Which part of town do you have in mind?",
    "pricerange": "What price range would you like?",
}
YES = re.compile(r"\W*(yes|yeah|yep|right|correct)( please)?\W*", re.IGNORECASE)
NO = re.compile(r"\W*(no|nope|wrong)\W*", re.IGNORECASE)
# Made up, with numbers from the range that is set aside for fiction.
RESTAURANTS = [
    {"name": "Lime Leaf", "food": "thai", "area": "north", "pricerange": "cheap", "phone": "01632 960101"},
    {
        "name": "Saffron Yard",
        "food": "indian",
        "area": "centre",
        "pricerange": "moderate",
        "phone": "01632 960102",
    },
    {
        "name": "Forno Nove",
        "food": "italian",
        "area": "south",
        "pricerange": "expensive",
        "phone": "01632 960103",
    },
]

app = FastAPI()
tracker = AsyncClient(
    os.environ.get("SLOTSTREAM_URL", "http://127.0.0.1:8000"), api_key=os.environ.get("SLOTSTREAM_API_KEY")
)


class Message(BaseModel):
    conversation: str
    # Chat platforms deliver a message again when a webhook is slow. Its id makes that harmless.
    message_id: str
    # Text, or a recogniser's n-best list.
    text: User


class Move(NamedTuple):
    text: str
    # The slot and value that the bot asks about.
    confirming: tuple[str, str] | None = None


def decide(now: Reply) -> Move:
    """The bot's move depends on the state alone, so what it last said can be worked out again."""
    for slot, value in now.state.items():
        if now.confidence[slot] < SURE:
            return Move(f"Did you say {'that any will do' if value == 'dontcare' else value}?", (slot, value))
    for slot, question in QUESTIONS.items():
        if slot not in now.state:
            return Move(question)
    wanted = {slot: value for slot, value in now.state.items() if value != "dontcare"}
    found = next((place for place in RESTAURANTS if wanted.items() <= place.items()), None)
    if not found:
        return Move("Sorry, I know no such place. Would you like to change something?")
    if "phone" in now.requested:
        return Move(f"The phone number of {found['name']} is {found['phone']}.")
    return Move("{name} serves {food} food in the {area}, in the {pricerange} price range.".format(**found))


@app.post("/chat")
async def chat(message: Message) -> dict[str, object]:
    session, text = message.conversation, message.text
    last = Move(GREETING)
    with suppress(SessionNotFound):
        last = decide(await tracker.get(session))
    try:
        now = await tracker.turn(
            session, text, system=last.text, model="restaurant", turn_id=message.message_id
        )
        if last.confirming and isinstance(text, str) and (YES.fullmatch(text) or NO.fullmatch(text)):
            # A plain answer settles the doubt for good: the slot becomes certain, or is asked for afresh.
            slot, value = last.confirming
            answer = {slot: value if YES.fullmatch(text) else None}
            now = await tracker.update(session, state=answer, request_id=message.message_id)
    except IdReused:
        # A second delivery, which looks new only because the bot has moved on since the first.
        now = await tracker.get(session)
    return {"reply": decide(now).text, "state": now.state}


@app.exception_handler(SlotstreamError)
async def refused(request: Request, error: SlotstreamError) -> JSONResponse:
    """A 503 has the platform deliver the message again later."""
    return JSONResponse({"error": str(error)}, error.status)
