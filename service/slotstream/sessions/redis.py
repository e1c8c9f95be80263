"""Sessions in Redis: one key each, one exchange to read a batch and one to commit it."""

import asyncio
from collections.abc import Sequence
from typing import Any, TypeVar

from redis import exceptions
from redis.asyncio import RedisCluster

from slotstream.errors import CorruptSession, SlotstreamError, StoreStalled, StoreUnavailable
from slotstream.sessions.redis_url import connect
from slotstream.sessions.store import VERSION_SIZE, Write

T = TypeVar("T")

_PREFIX = "slotstream:"
_STALE, _WRITTEN, _FOREIGN = 0, 1, 2
# ARGV holds each key's expected version, data and TTL. Finding its own version there already is success,
# so the script can be sent again after a lost reply. A failed write is returned, and fails no other.
_COMMIT = f"""
local results = {{}}
for i, key in ipairs(KEYS) do
  local expected, data, ttl = ARGV[3*i-2], ARGV[3*i-1], ARGV[3*i]
  local version = redis.pcall('GETRANGE', key, 0, {VERSION_SIZE - 1})
  local own, foreign = data:sub(1, {VERSION_SIZE}), type(version) == 'table'
  if foreign and not version.err:find('WRONGTYPE') then results[i] = version
  elseif foreign and data ~= '' then results[i] = {_FOREIGN}
  elseif not foreign and version ~= expected and version ~= own then results[i] = {_STALE}
  else
    local reply
    if data == '' then reply = redis.pcall('DEL', key)
    else reply = redis.pcall('SET', key, data, 'EX', ttl) end
    results[i] = type(reply) == 'table' and reply.err and reply or {_WRITTEN}
  end
end
return results
"""
# Redis' own messages can quote keys and values, which must reach neither logs nor other tenants.
_CAUSES: tuple[tuple[Any, str], ...] = (
    (exceptions.AuthenticationError, "Redis refused the user name or password in the Redis URL"),
    (exceptions.NoPermissionError, "Redis' ACL denies a command or the keys `slotstream:*`"),
    (exceptions.OutOfMemoryError, "Redis is full; raise its `maxmemory` or shorten the session TTL"),
    (exceptions.BusyLoadingError, "Redis is still loading its data"),
    (exceptions.ReadOnlyError, "Redis is a read-only replica"),
    (exceptions.ClusterDownError, "The Redis cluster is down"),
    (
        (exceptions.MovedError, exceptions.ClusterCrossSlotError),
        "This Redis is part of a cluster; start its URL with redis+cluster://",
    ),
)


class RedisStore:
    name = "redis"

    def __init__(self, url: str, timeout: float = 1.0) -> None:
        self._client = connect(url, timeout)
        self._timeout = timeout

    async def read(self, keys: Sequence[str]) -> Sequence[bytes | SlotstreamError | None]:
        groups = self._groups([_PREFIX + key for key in keys])
        replies = await self._exchange([("MGET", *group) for group in groups])
        return [
            _unavailable(data) if isinstance(data, Exception) else data
            for group, (reply, _) in zip(groups, replies, strict=True)
            for data in _each(reply, len(group))
        ]

    async def commit(self, writes: Sequence[Write]) -> Sequence[bool | SlotstreamError]:
        groups = self._groups(writes)
        commands = [
            (
                *("EVAL", _COMMIT, len(group)),
                *[_PREFIX + write.key for write in group],
                *[field for write in group for field in (write.expected, write.data, write.ttl)],
            )
            for group in groups
        ]
        return [
            _outcome(result, resent)
            for group, (reply, resent) in zip(groups, await self._exchange(commands), strict=True)
            for result in _each(reply, len(group))
        ]

    async def check(self) -> None:
        # A full or read-only Redis still answers PING.
        [(reply, _)] = await self._exchange([("SET", f"{_PREFIX}ready", "", "EX", 10)])
        if isinstance(reply, Exception):
            raise _unavailable(reply)

    async def close(self) -> None:
        await self._client.aclose()

    def _groups(self, items: Sequence[T]) -> list[Sequence[T]]:
        """What can share one command. In a cluster each key has its own, in one pipeline for each node."""
        return [[item] for item in items] if isinstance(self._client, RedisCluster) else [items]

    async def _exchange(self, commands: list[tuple[Any, ...]]) -> list[tuple[Any, bool]]:
        """Each command's reply or error, and whether a broken connection had it sent a second time."""
        deadline = asyncio.get_running_loop().time() + self._timeout
        replies = [(reply, False) for reply in await self._send(commands, deadline)]
        broken = [i for i, (reply, _) in enumerate(replies) if isinstance(reply, exceptions.ConnectionError)]
        if broken:
            again = await self._send([commands[i] for i in broken], deadline)
            for i, reply in zip(broken, again, strict=True):
                replies[i] = (reply, True)
        return replies

    async def _send(self, commands: list[tuple[Any, ...]], deadline: float) -> list[Any]:
        try:
            async with asyncio.timeout_at(deadline):
                if len(commands) == 1:
                    return [await self._client.execute_command(*commands[0])]
                pipeline = self._client.pipeline(transaction=False)
                for command in commands:
                    pipeline.execute_command(*command)
                return await pipeline.execute(raise_on_error=False)
        except (exceptions.RedisError, exceptions.RedisClusterException, OSError) as error:
            return [error] * len(commands)


def _each(reply: Any, keys: int) -> list[Any]:
    return reply if isinstance(reply, list) else [reply] * keys


def _outcome(result: int | Exception, resent: bool) -> bool | SlotstreamError:
    if isinstance(result, Exception):
        return _unavailable(result)
    if result == _FOREIGN:
        return CorruptSession("This session's key in Redis holds something else. DELETE the session.")
    if result == _STALE and resent:
        # The first send may have landed and been written over since. Running it again could apply it twice.
        return StoreUnavailable("Redis' reply was lost, so the request may or may not have applied.")
    return result == _WRITTEN


def _unavailable(error: BaseException) -> StoreUnavailable:
    if isinstance(error, exceptions.RedisClusterException) and error.__cause__:
        return _unavailable(error.__cause__)
    if isinstance(error, TimeoutError | exceptions.TimeoutError):
        return StoreStalled("Redis did not answer in time.")
    cause = next((cause for kind, cause in _CAUSES if isinstance(error, kind)), None)
    if cause is None and isinstance(error, exceptions.ResponseError):
        cause = f"Redis refused the command with {str(error).partition(' ')[0]}"
    elif cause is None and isinstance(error, exceptions.ConnectionError):
        cause = f"Redis cannot be reached: {str(error).rstrip('.')}"
    return StoreUnavailable(f"{cause or f'Redis failed with {type(error).__name__}'}.")
