"""Programs that only some tests need. `.ci/install-tools` installs them all."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def missing(name):
    """Skips the test, except in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(
        f"NOT TESTED WITHOUT {name}: see .ci/install-tools"
    )


def program(*names):
    """The first of these that is installed."""
    path = os.pathsep.join([str(ROOT / ".venv-tools/bin"), *os.get_exec_path()])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None) or missing(names[0])


def python_with(extra):
    python = ROOT / f".venv-{extra}/bin/python"
    return python if python.exists() else missing(f".venv-{extra}")


def output(*command, **options):
    """What a command prints. It must succeed."""
    result = subprocess.run(command, capture_output=True, text=True, **{"cwd": ROOT} | options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
