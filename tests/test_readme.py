import json
import re
import shlex

import pytest

from slotstream.settings import Settings, flag
from tests.programs import ROOT, output, program

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/*/README.md")]


def blocks(language, page="README.md"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_curl_command_gets_the_reply_shown(server):
    [command] = [block for block in blocks("sh") if block.startswith("curl")]
    options = shlex.split(command.replace("localhost:8000", server.url).replace("/a1/", "/readme/"))[1:]
    reply = json.loads(output(program("curl"), "--noproxy", "*", *options))
    [shown] = map(json.loads, blocks("json"))
    assert {field: reply[field] for field in shown} == shown | {"session_id": "readme"}


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_snippets_hold(page):
    snippets = "\n".join(blocks("python", page))
    assert "assert " in snippets
    exec(snippets, {})


def test_the_operations_page_has_every_setting():
    page = (ROOT / "docs/operations.md").read_text("utf-8")
    assert [name for name in Settings.model_fields if f"`{flag(name)}`" not in page] == ["api_keys"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", lambda code: "code", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
