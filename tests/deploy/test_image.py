"""The Dockerfile and its locks. No image is built."""

import re
import signal
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.deploy.dockerfile import Image, stages
from tests.programs import ROOT, output, python_with
from tests.servers import Server


def lock(name):
    lines = (ROOT / f"deploy/image/{name}.txt").read_text().splitlines()
    return dict(re.fullmatch(r"([\w-]+)==([\w.]+)", line).groups() for line in lines if line[0] != "#")


@pytest.mark.parametrize(("name", "machine"), [("cpu", "aarch64"), ("cuda", "x86_64")])
def test_the_locks_meet_the_projects_requirements(name, machine):
    pins = lock(name)
    for text in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        need = Requirement(text)
        if not need.marker or need.marker.evaluate({"sys_platform": "linux", "platform_machine": machine}):
            pin = pins.get(canonicalize_name(need.name))
            assert pin and pin in need.specifier, f"{text}: run deploy/image/lock.sh"
    assert "torch" not in pins


def test_the_cuda_target_differs_from_the_tested_one_only_by_cuda():
    cpu, cuda = lock("cpu"), lock("cuda")
    assert cuda.pop("onnxruntime-gpu") == cpu.pop("onnxruntime")
    assert "nvidia-cudnn-cu13" in cuda
    assert {name: pin for name, pin in cuda.items() if not name.startswith("nvidia-")} == cpu
    steps = stages()
    as_cpu = [(word, text.replace("cuda", "cpu").partition(" NVIDIA_")[0]) for word, text in steps["cuda"]]
    assert as_cpu == steps["cpu"]
    assert steps["cpu"][-1] == ("USER", "10001")


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    python = python_with("tools")
    release = re.match(r"python:([\d.]+)", stages()["cpu"][0][1])[1]
    assert output(python, "--version").startswith(f"Python {release}.")
    return Image("cpu", tmp_path_factory.mktemp("image"), python)


def container(image, folder, **settings):
    server = Server(folder)
    server.command = image.commands["ENTRYPOINT"] + image.commands["CMD"]
    server.env = image.env | {"SLOTSTREAM_PORT": str(server.port)} | settings
    return server


def test_the_image_holds_its_lock_and_nothing_else(image):
    listed = output("python", "-m", "pip", "list", "--format=freeze", env=image.env, cwd="/").split()
    held = {canonicalize_name(name): pin for name, pin in (line.split("==") for line in listed)}
    assert held.pop("slotstream") and held.pop("pip")
    assert held == lock("cpu")


def test_the_entry_point_refuses_to_start_without_a_key(image, tmp_path):
    server = container(image, tmp_path).launch()
    try:
        assert server.process.wait(60) != 0
    finally:
        server.kill()
    assert "SLOTSTREAM_API_KEYS" in server.log()


def test_the_entry_point_serves_passes_its_health_check_and_stops(image, tmp_path):
    server = container(image, tmp_path, SLOTSTREAM_API_KEYS="secret", SLOTSTREAM_HOST="127.0.0.1")

    def healthy():
        return (
            subprocess.run(image.commands["HEALTHCHECK"], env=server.env, capture_output=True).returncode == 0
        )

    with server:
        assert healthy()
        assert server.turn("a", "thai food").status_code == 401
        server.http.headers["Authorization"] = "Bearer secret"
        assert server.turn("a", "I want thai food").json()["state"] == {"food": "thai"}
        assert "playground" in server.http.get("/").text
        server.process.terminate()
        assert server.process.wait(60) in (0, -signal.SIGTERM)
        assert not healthy()
