"""Runs a Dockerfile's steps with no Docker engine, in a folder that stands for the image's root."""

import json
import os
import re
import shlex
import shutil
from collections import defaultdict
from string import Template

from tests.programs import ROOT, output

_IMAGE_PATHS = re.compile(r"(?<![\w/])/(?=opt/slotstream|var/lib/slotstream|build/|mnt/)")


def stages():
    """Each stage's (instruction, argument) pairs, after those of the stages that it is built on."""
    text = re.sub(r"(?m)^#.*\n", "", (ROOT / "Dockerfile").read_text()).replace("\\\n", "")
    found = defaultdict(list)
    for instruction, argument in re.findall(r"(?m)^([A-Z]+) (.*)", text):
        if instruction == "FROM":
            parent, _, name = argument.split()
            found[name] = list(found.get(parent, [("FROM", parent)]))
        else:
            found[name].append((instruction, argument))
    return dict(found)


def variables(steps):
    pairs = [pair for instruction, text in steps if instruction == "ENV" for pair in shlex.split(text)]
    return dict(pair.split("=", 1) for pair in pairs)


class Image:
    def __init__(self, target, folder, python):
        self._root, self._python = folder / target, python
        (self._root / "bin").mkdir(parents=True)
        (self._root / "bin/python").symlink_to(python)
        # Nothing of the tests' own environment, but what pip needs to reach its index.
        self.env = {
            name: value for name, value in os.environ.items() if re.search("PIP_|_PROXY|_proxy", name)
        }
        self.env["PATH"] = f"{self._root}/bin:/usr/bin:/bin"
        self.commands = {}
        for instruction, argument in stages()[target]:
            self._apply(instruction, _IMAGE_PATHS.sub(f"{self._root}/", argument))

    def _apply(self, instruction, argument):
        if instruction == "ENV":
            self.env |= variables([("ENV", Template(argument).substitute(self.env))])
        elif instruction == "COPY":
            self._copy(*argument.split())
        elif instruction == "RUN":
            self._run(argument)
        elif instruction in ("ENTRYPOINT", "CMD", "HEALTHCHECK"):
            self.commands[instruction] = json.loads(argument[argument.index("[") :])
        else:
            assert instruction in ("FROM", "EXPOSE", "USER"), f"{instruction} would go unchecked"

    def _copy(self, *paths):
        *sources, destination = paths
        let_in = re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text())
        os.makedirs(destination.rpartition("/")[0], exist_ok=True)  # noqa: PTH103
        for source in sources:
            assert any(f"{source}/".startswith(f"{name}/") for name in let_in), (
                f".dockerignore hides {source}"
            )
            (shutil.copytree if (ROOT / source).is_dir() else shutil.copy)(ROOT / source, destination)

    def _run(self, line):
        if mount := re.match(r"--mount=from=(\w+),source=(\S+),target=(\S+) (.*)", line):
            stage, source, target, line = mount.groups()
            other = Image(stage, self._root.parent, self._python)
            shutil.copytree(source.replace(str(self._root), str(other._root)), target)
        # It would add a user to this machine.
        if not line.startswith("useradd "):
            output("sh", "-c", line, env=self.env, cwd=self._root)
