"""The least that a stateful service can cost: typed bodies, one Redis GET and one 4 KB SET, and no model."""

import sys
from typing import Any

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from redis.asyncio import Redis


class TurnBody(BaseModel):
    model: str | None = None
    system: str | None = None
    system_acts: list[dict[str, Any]] | None = None
    user: str | list[dict[str, Any]]
    turn_id: str | None = None


class ReplyBody(BaseModel):
    session_id: str
    state: dict[str, str]


def main(port: str, redis_url: str) -> None:
    app, redis, record = FastAPI(), Redis.from_url(redis_url), bytes(4096)

    @app.post("/v1/sessions/{session_id}/turns")
    async def turn(session_id: str, body: TurnBody) -> ReplyBody:
        await redis.get(session_id)
        await redis.set(session_id, record, ex=3600)
        return ReplyBody(session_id=session_id, state={})

    @app.get("/healthz")
    async def healthz() -> bool:
        return True

    uvicorn.run(app, port=int(port), access_log=False, log_level="warning")


if __name__ == "__main__":
    main(*sys.argv[1:])
