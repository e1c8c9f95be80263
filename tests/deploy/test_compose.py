"""docker-compose.yml, as Compose itself reads it."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.deploy.dockerfile import stages
from tests.deploy.rehearsal import rehearse
from tests.programs import ROOT, output, program


def command(*options):
    return program("docker-compose"), "--env-file", os.devnull, *options, "config", "--format", "json"


def config(*options, **variables):
    return json.loads(output(*command(*options), env={"SLOTSTREAM_API_KEYS": "secret"} | variables))


@pytest.mark.parametrize("variables", [{}, {"SLOTSTREAM_API_KEYS": ""}])
def test_nothing_starts_without_a_key(variables):
    result = subprocess.run(command(), cwd=ROOT, env=variables, capture_output=True, text=True)
    assert result.returncode != 0 and "put a key in .env" in result.stderr


@pytest.mark.parametrize(
    ("options", "added"),
    [
        ((), set()),
        (("--profile", "gpu"), {"slotstream-gpu"}),
        (("--profile", "monitoring"), {"prometheus", "grafana"}),
    ],
)
def test_profiles_add_to_the_service_and_redis(options, added):
    assert config(*options)["services"].keys() == {"slotstream", "redis"} | added


def test_only_servers_with_keys_can_be_opened_to_the_network():
    def open_services(**variables):
        services = config("--profile", "*", **variables)["services"]
        ports = [(name, port) for name, service in services.items() for port in service.get("ports", ())]
        return {name for name, port in ports if port.get("host_ip") != "127.0.0.1"}

    assert open_services() == set()
    assert open_services(PUBLISH_ON="0.0.0.0") == {"slotstream", "slotstream-gpu"}
    project = config()
    redis = project["services"]["redis"]
    assert "ports" not in redis and all(project["networks"][name]["internal"] for name in redis["networks"])


def test_what_it_names_exists():
    services = config("--profile", "*")["services"]
    scrape = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())["scrape_configs"][0]
    for name in ("slotstream", "slotstream-gpu"):
        assert services[name]["build"]["target"] in stages()
        assert services[name]["networks"]["default"]["aliases"] == scrape["dns_sd_configs"][0]["names"]
    for name in ("prometheus", "grafana"):
        mounted = [volume["source"] for volume in services[name]["volumes"] if volume["type"] == "bind"]
        assert mounted and all(Path(source).exists() for source in mounted)


def test_its_settings_serve_and_keep_sessions(needs_redis, tmp_path):
    services = config()["services"]
    settings = services["slotstream"]["environment"]
    with rehearse(tmp_path, services["redis"]["command"], settings, "redis", "secret") as server:
        assert server.http.get("/readyz").json()["store"] == "redis"
