"""Redis as a cluster, and Redis behind a proxy that loses replies."""

import asyncio
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from tests.servers import RedisServer, wait_for


class Cluster(NamedTuple):
    nodes: list
    url: str


def cluster_node(folder):
    lines = ("cluster-enabled yes", "cluster-node-timeout 1500", "repl-diskless-sync-delay 0")
    return RedisServer(folder, *lines, "cluster-replica-validity-factor 0")


def cluster_is_whole(nodes):
    infos = [node.client.execute_command("CLUSTER INFO") for node in nodes]
    return all(i["cluster_state"] == "ok" and int(i["cluster_known_nodes"]) >= len(nodes) for i in infos)


@contextmanager
def redis_cluster(folder):
    with ExitStack() as stack:
        nodes = [stack.enter_context(cluster_node(folder / str(number))) for number in range(3)]
        for number, node in enumerate(nodes):
            slots = range(16384 * number // 3, 16384 * (number + 1) // 3)
            node.client.execute_command("CLUSTER ADDSLOTS", *slots)
            node.client.execute_command("CLUSTER SET-CONFIG-EPOCH", number + 1)
        for node in nodes[1:]:
            node.client.execute_command("CLUSTER MEET", "127.0.0.1", nodes[0].port)
        wait_for(lambda: cluster_is_whole(nodes))
        yield Cluster(nodes, f"redis+cluster://{','.join(node.address for node in nodes)}")


class LossyProxy:
    """Passes each commit on to Redis but, while `losses` lasts, hangs up instead of passing its reply back."""

    def __init__(self, redis):
        self.losses = 0
        # Awaited after a lost commit has landed, and before its sender hears of the loss.
        self.meanwhile = None
        self._port = redis.port

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.url = f"redis://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()

    async def _relay(self, from_store, to_store):
        from_redis, to_redis = await asyncio.open_connection("127.0.0.1", self._port)
        committing = False

        async def upstream():
            nonlocal committing
            while data := await from_store.read(1 << 16):
                committing = committing or b"EVAL" in data
                to_redis.write(data)
            to_redis.close()

        task = asyncio.create_task(upstream())
        while data := await from_redis.read(1 << 16):
            if committing and self.losses:
                self.losses -= 1
                if self.meanwhile:
                    await self.meanwhile()
                break
            committing = False
            to_store.write(data)
        task.cancel()
        to_store.close()
        to_redis.close()
