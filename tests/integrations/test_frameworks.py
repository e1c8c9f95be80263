"""Each framework has an environment of its own, since their pins conflict. Its cases run there."""

import pytest

from tests.programs import output, python_with


@pytest.mark.parametrize("extra", ["pipecat", "livekit", "rasa"])
def test_the_plug_works_with_the_real_package(extra):
    output(python_with(extra), "-m", "pytest", "-q", f"tests/integrations/{extra}_cases.py")


@pytest.mark.parametrize("extra", ["pipecat", "livekit"])
def test_the_plug_fits_the_real_packages_types(extra):
    cache = f"--cache-dir=.venv-{extra}/mypy"
    output(
        python_with(extra),
        "-m",
        "mypy",
        cache,
        "--follow-imports=silent",
        f"service/slotstream/integrations/{extra}.py",
    )
