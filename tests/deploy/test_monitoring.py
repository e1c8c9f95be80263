"""The scrape configuration, the alerts and the dashboard, with a real Prometheus."""

import json
import math
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import yaml

from slotstream import Client
from tests.programs import ROOT, output, program
from tests.servers import RedisServer, Server, _Process, wait_for

FOLDER = ROOT / "deploy/prometheus"
RULES = [
    rule for group in yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"] for rule in group["rules"]
]
# The test's traffic need not move these.
MAY_BE_ZERO = ("conflicts_total", "queue_depth")


class Prometheus(_Process):
    """The shipped configuration, with `server` in place of what it would discover."""

    def __init__(self, folder, server):
        super().__init__(folder)
        config = yaml.safe_load((FOLDER / "prometheus.yml").read_text())
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        config["rule_files"] = [str(FOLDER / name) for name in config["rule_files"]]
        [job] = config["scrape_configs"]
        del job["dns_sd_configs"]
        job["static_configs"] = [{"targets": [f"127.0.0.1:{server.port}"]}]
        (self.folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        self.command = [
            program("prometheus"),
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address=127.0.0.1:{self.port}",
        ]

    def get(self, path, **parameters):
        return httpx.get(
            f"http://127.0.0.1:{self.port}{path}", params=parameters, trust_env=False, timeout=60
        )

    def answers(self):
        try:
            return self.get("/-/ready").is_success
        except httpx.TransportError:
            return False

    def values(self, query):
        results = self.get("/api/v1/query", query=query).raise_for_status().json()["data"]["result"]
        return [value for result in results if math.isfinite(value := float(result["value"][1]))]


def queries():
    """The dashboard's, and each alert's without its threshold."""
    panels = json.loads((ROOT / "deploy/grafana/dashboard.json").read_text())["panels"]
    shown = [target["expr"] for panel in panels for target in panel.get("targets", ())]
    measured = [re.fullmatch(r"(.*) [<>] [\d.]+", rule["expr"])[1] for rule in RULES]
    return [query.replace("$__rate_interval", "5m") for query in shown] + measured


def make_traffic(server, redis, stream):
    """Good turns, doubtful ones, unknown words, partials, a stalled store and a full queue."""
    for number, foods in enumerate([("thai", "indian", "greek", "french")] * 30):
        server.turn(f"a{number}", "I would like a cheap restaurant in the north, xqzvk wrbtl")
        server.turn(f"b{number}", [{"text": f"{food} food"} for food in foods])
    stream.partial("cheap")
    redis.client.client_pause(1500)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: server.turn(f"c{number}", "hello"), range(8)))
    wait_for(lambda: server.http.get("/readyz").is_success)


def test_the_configurations_are_valid():
    output(program("promtool"), "check", "config", FOLDER / "prometheus.yml", FOLDER / "kubernetes.yml")


def test_each_alert_fires_on_its_own_fault():
    cases = ROOT / "tests/deploy/alerts_test.yml"
    output(program("promtool"), "test", "rules", cases)
    checks = [
        check
        for test in yaml.safe_load(cases.read_text())["tests"]
        for check in test.get("alert_rule_test", ())
    ]
    assert {check["alertname"] for check in checks if check["exp_alerts"]} == {
        rule["alert"] for rule in RULES
    }


def test_every_query_finds_data_in_a_real_servers_metrics(needs_redis, tmp_path):
    redis = RedisServer(tmp_path / "redis")
    server = Server(tmp_path / "server", redis_url=redis.url, max_queue=2, store_timeout=1)
    prometheus = Prometheus(tmp_path / "prometheus", server)

    def has_data(query):
        values = prometheus.values(query)
        return any(values) or (values and any(name in query for name in MAY_BE_ZERO))

    with redis, server, prometheus, Client(server.url) as client, client.stream("s") as stream:
        wait_for(lambda: prometheus.values("slotstream_turns_total"))
        # A rate needs a counter to rise between two scrapes, and some alerts need many turns.
        empty = queries()
        for _ in range(10):
            make_traffic(server, redis, stream)
            if not (empty := [query for query in empty if not has_data(query)]):
                break
        assert empty == []
        groups = prometheus.get("/api/v1/rules").json()["data"]["groups"]
        assert [rule["health"] for group in groups for rule in group["rules"]] == ["ok"] * len(RULES)
