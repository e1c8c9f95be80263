"""Turns a URL into a client for one Redis server, a cluster or a Sentinel group."""

from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis, RedisCluster, Sentinel
from redis.asyncio.cluster import ClusterNode
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisClusterException

from slotstream.errors import InvalidSettings

_FORMS = (
    "redis://[user:password@]host:port[/db], redis+cluster://host:port,host:port"
    " or redis+sentinel://host:port,host:port/service[/db], with `rediss` for TLS"
)


def connect(url: str, timeout: float) -> Redis | RedisCluster:
    """Opens no socket yet, so a server can start while Redis is down."""
    try:
        return _connect(url, timeout)
    except (ValueError, TypeError, RedisClusterException):
        # The cause would quote the URL, and so the password.
        raise InvalidSettings(
            f"The Redis URL is not valid. Use {_FORMS}, and percent-encode any @ / ? # in the password."
        ) from None


def _connect(url: str, timeout: float) -> Redis | RedisCluster:
    # The store decides what may be sent twice, and puts one deadline on each whole exchange.
    shared: dict[str, Any] = {"retry": Retry(NoBackoff(), 0), "protocol": 2, "socket_timeout": None}
    parts = urlsplit(url)
    scheme, _, topology = parts.scheme.partition("+")
    if not topology:
        # Batches take turns anyway, and going through the pool costs as much as a command.
        client = Redis.from_url(url, single_connection_client=True, **shared)
        # Unknown options would otherwise fail only at the first request.
        client.connection_pool.make_connection()  # type: ignore[no-untyped-call]
        return client

    login, at, hosts = parts.netloc.rpartition("@")
    nodes = [urlsplit(f"//{host}") for host in hosts.split(",")]
    service, _, db = parts.path.strip("/").partition("/")
    options: dict[str, Any] = dict(parse_url(f"{scheme}://{login}{at}host/{db}?{parts.query}"))
    del options["host"]
    options["ssl"] = options.pop("connection_class", None) is not None

    # Each node gets less than the whole deadline, so that a stalled one leaves time for the others.
    if topology == "cluster" and service in ("", "0"):
        seeds = [ClusterNode(node.hostname or "", node.port or 6379) for node in nodes]
        shared |= {"socket_timeout": 0.8 * timeout, "socket_connect_timeout": 0.4 * timeout}
        return RedisCluster(startup_nodes=seeds, require_full_coverage=False, **shared | options)
    if topology == "sentinel" and service:
        watching = {name: value for name, value in options.items() if name.startswith("ssl")}
        watching |= {name: options.pop(f"sentinel_{name}", None) for name in ("username", "password")}
        watching |= {"socket_timeout": 0.3 * timeout, "socket_connect_timeout": 0.3 * timeout}
        addresses = [(node.hostname or "", node.port or 26379) for node in nodes]
        sentinel = Sentinel(addresses, sentinel_kwargs=shared | watching)
        master: Redis = sentinel.master_for(service, **shared | options)
        return master
    raise ValueError("unknown scheme")
