"""What an install holds, and what each part of it imports."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.servers import Server

ROOT = Path(__file__).parents[2]


def without(folder, *packages):
    """A folder for PYTHONPATH in which these packages look as if they were not installed."""
    folder.mkdir()
    for name in packages:
        (folder / f"{name}.py").write_text(f"raise ModuleNotFoundError('not installed', name={name!r})")
    return str(folder)


def python(*arguments, path):
    environment = os.environ | {"PYTHONPATH": path}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


def test_the_wheel_serves_from_any_folder_without_torch_or_the_training_package(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {"slotstream/py.typed", "slotstream_training/__init__.py"} <= set(archive.namelist())
        archive.extractall(tmp_path / "site")
    absent = without(tmp_path / "absent", "torch", "onnx", "scipy", "slotstream_training")
    path = os.pathsep.join([absent, str(tmp_path / "site")])
    found = python(
        "-c", "from slotstream.bundle import SHIPPED, __file__; print(SHIPPED, __file__)", path=path
    )
    assert found.stdout.count(str(tmp_path / "site")) == 2

    server = Server(tmp_path / "elsewhere")
    server.env["PYTHONPATH"] = path
    with server:
        assert server.turn("a", "cheap thai food please").json()["state"] == {
            "food": "thai",
            "pricerange": "cheap",
        }


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import slotstream.inference.engine", ["fastapi", "redis", "httpx", "torch"]),
        ("import slotstream; slotstream.Tracker().turn('a', '')", ["fastapi", "redis", "httpx", "torch"]),
        ("from slotstream import Client", ["fastapi", "redis", "onnxruntime"]),
    ],
)
def test_each_part_imports_only_what_it_needs(tmp_path, code, unwanted):
    result = python("-c", code, path=without(tmp_path / "absent", *unwanted))
    assert result.returncode == 0, result.stderr


def test_training_without_torch_names_the_extra(tmp_path):
    arguments = ("-m", "slotstream", "train", tmp_path, "--out", tmp_path / "out")
    result = python(*arguments, path=without(tmp_path / "absent", "torch"))
    assert result.returncode == 1 and "`train` extra" in result.stderr
