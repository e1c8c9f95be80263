"""Passwords, TLS, Cluster and Sentinel, all real and on loopback."""

import asyncio
from contextlib import ExitStack, suppress

import pytest
import trustme

from slotstream import AsyncTracker, errors
from slotstream.sessions import open_store
from tests.servers import RedisServer, Server, free_port, wait_for
from tests.service.topologies import cluster_is_whole, cluster_node, redis_cluster

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("needs_redis")]


async def check(url):
    store = open_store(url, None, timeout=10)
    try:
        await store.check()
    finally:
        await store.close()


async def persistently(call):
    async with asyncio.timeout(60):
        while True:
            with suppress(errors.Unavailable):
                return await call()
            await asyncio.sleep(0.05)


async def test_tls_with_a_user_and_password(tmp_path):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "redis.pem")
    tls = [f"tls-port {port}", "tls-cert-file redis.pem", "tls-key-file redis.pem", "tls-auth-clients no"]
    # The ACL that the operations page recommends.
    user = "user bot on >p@ss/word ~slotstream:* +@connection +mget +eval +getrange +set +del"
    trusting = f"127.0.0.1:{port}/1?ssl_ca_certs={tmp_path / 'ca.pem'}"
    with RedisServer(tmp_path, *tls, user):
        async with AsyncTracker(device="cpu", redis_url=f"rediss://bot:p%40ss%2Fword@{trusting}") as tracker:
            await persistently(lambda: tracker.turn("a", "i want thai food"))
            assert (await tracker.get("a")).state == {"food": "thai"}
            await tracker.delete("a")
        with pytest.raises(errors.StoreUnavailable, match="user name or password") as refusal:
            await check(f"rediss://bot:hunter2@{trusting}")
        assert "hunter2" not in str(refusal.value)
        with pytest.raises(errors.StoreUnavailable, match="CERTIFICATE_VERIFY_FAILED"):
            await check(f"rediss://bot:p%40ss%2Fword@127.0.0.1:{port}")


async def test_a_server_spreads_sessions_over_a_cluster(cluster, tmp_path, session):
    with Server(tmp_path, redis_url=cluster.url) as server:
        for number in range(30):
            server.turn(f"{{{session}}}{number}", "i want thai food")
            assert server.turn(f"{{{session}}}{number}", "hello").json()["turn"] == 2
        assert server.http.get("/readyz").is_success
    assert all(node.client.keys(f"*{session}*") for node in cluster.nodes)


async def test_a_plain_url_for_a_cluster_names_the_mend(cluster):
    store = open_store(cluster.nodes[0].url, None, timeout=10)
    [error, _] = await store.read(["a", "b"])
    await store.close()
    assert "redis+cluster://" in str(error)


async def test_a_cluster_that_refuses_the_login_says_so(cluster):
    with pytest.raises(errors.StoreUnavailable, match="user name or password"):
        await check(cluster.url.replace("//", "//nobody:wrong@"))


async def test_a_cluster_fail_over(tmp_path):
    with redis_cluster(tmp_path) as cluster, cluster_node(tmp_path / "replica") as replica:
        primary = cluster.nodes[0]
        replica.client.execute_command("CLUSTER MEET", "127.0.0.1", primary.port)
        wait_for(lambda: cluster_is_whole([*cluster.nodes, replica]))
        primary_id = primary.client.execute_command("CLUSTER MYID")
        wait_for(lambda: primary_id.decode() in str(replica.client.execute_command("CLUSTER NODES")))
        replica.client.execute_command("CLUSTER REPLICATE", primary_id)
        wait_for(
            lambda: all("slave" in str(n.client.execute_command("CLUSTER NODES")) for n in cluster.nodes)
        )

        async with AsyncTracker(device="cpu", redis_url=cluster.url) as tracker:

            def everybody(number):
                return lambda: asyncio.gather(
                    *[tracker.turn(str(n), "hello", turn=number, turn_id=str(number)) for n in range(20)]
                )

            await persistently(everybody(1))
            wait_for(lambda: replica.client.dbsize() == primary.client.dbsize() > 0)
            primary.kill()
            assert [reply.turn for reply in await persistently(everybody(2))] == [2] * 20


async def test_a_sentinel_fail_over_and_how_turn_detects_what_it_lost(tmp_path):
    with ExitStack() as stack:
        secured = ("requirepass data", "masterauth data", "repl-diskless-sync-delay 0")
        primary = stack.enter_context(RedisServer(tmp_path / "primary", *secured, password="data"))
        follows = f"replicaof 127.0.0.1 {primary.port}"
        replica = stack.enter_context(RedisServer(tmp_path / "replica", *secured, follows, password="data"))
        wait_for(lambda: replica.client.info("replication")["master_link_status"] == "up")
        watching = [f"sentinel monitor bots 127.0.0.1 {primary.port} 1", "sentinel auth-pass bots data"]
        watching += ["sentinel down-after-milliseconds bots 1000", "sentinel failover-timeout bots 3000"]
        sentinel = RedisServer(
            tmp_path / "sentinel", "requirepass eye", *watching, sentinel=True, password="eye"
        )
        stack.enter_context(sentinel)
        wait_for(
            lambda: any(
                seen["master-link-status"] == "ok" for seen in sentinel.client.sentinel_slaves("bots")
            )
        )

        url = f"redis+sentinel://:data@{sentinel.address}/bots?sentinel_password=eye"
        async with AsyncTracker(device="cpu", redis_url=url) as tracker:
            await persistently(lambda: tracker.turn("a", "i want thai food", turn=1, turn_id="1"))
            wait_for(replica.client.dbsize)
            # The replica is cut off, so the second turn is acknowledged and never reaches it.
            replica.client.config_set("masterauth", "wrong")
            primary.client.client_kill_filter(_type="replica")
            await persistently(lambda: tracker.turn("a", "in the north", turn=2, turn_id="2"))
            primary.kill()

            with pytest.raises(errors.TurnMismatch, match="would be turn 2"):
                await persistently(lambda: tracker.turn("a", "something cheap", turn=3))
            resent = await persistently(lambda: tracker.turn("a", "in the north", turn=2, turn_id="2"))
            assert resent.state == {"food": "thai", "area": "north"}
