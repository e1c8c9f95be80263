import io
import json
import subprocess
import sys

import pytest

from slotstream.cli import main, serve
from slotstream.settings import Settings
from tests.servers import Server


def failure(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code


def test_help_lists_every_command(capsys):
    assert failure("--help") == 0
    listed = capsys.readouterr().out
    assert all(
        f"\n  {name} " in listed for name in ("serve", "chat", "track", "train", "evaluate", "analyze")
    )
    assert failure("serve", "--help") == 0
    assert "--redis-url" in capsys.readouterr().out
    assert failure("sevre") == 2


def test_chat(monkeypatch, capsys):
    lines = ["i want thai food", "bot: Which area?", "the north", "/set food klingon", "/clear food", "/undo"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines)))
    main(["chat", "--device", "cpu"])
    out, err = capsys.readouterr()
    shown = [" ".join(line.partition("(")[0].split()) for line in out.splitlines()]
    assert shown[0] == "* food thai" and "* area north" in shown and "cleared: food" in shown
    assert set(shown[-2:]) == {"* food thai", "area north"}
    assert "'klingon' is not a value" in err


def test_track_reads_files_as_people_save_them(tmp_path, capsysbinary):
    dialogue = {"id": "é1", "turns": [{"user": "i want thai food", "state": {}}, {"user": "in the north"}]}
    (tmp_path / "in.jsonl").write_bytes(
        f"\ufeff{json.dumps(dialogue)}\r\n\r\n{json.dumps(dialogue)}".encode()
    )
    main(["track", str(tmp_path / "in.jsonl"), "--device", "cpu"])
    first, second = map(json.loads, capsysbinary.readouterr().out.splitlines())
    assert first == second and first["id"] == "é1"
    assert [turn["state"] for turn in first["turns"]] == [{"food": "thai"}, {"food": "thai", "area": "north"}]


def test_track_reads_standard_input():
    command = [sys.executable, "-m", "slotstream", "track", "-"]
    written = subprocess.check_output(command, input=b'{"turns": [{"user": "i want thai food"}]}')
    assert json.loads(written)["turns"][0]["state"] == {"food": "thai"}


def test_serve_takes_model_as_the_other_commands_do():
    assert vars(serve._parser().parse_args(["--model", "multiwoz"])) == {"default_model": "multiwoz"}


def test_track_names_the_line_at_fault(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"turns": []}\n{"turns": [{"usr": "a"}]}')
    assert "in.jsonl, line 2: `turns.0.user`: Field required" in failure("track", tmp_path / "in.jsonl")
    assert "cannot be read" in failure("track", tmp_path / "absent.jsonl")
    assert "no model 'nope'" in failure("chat", "--model", "nope")


def test_options_win_over_the_environment_and_bad_ones_are_named(monkeypatch):
    monkeypatch.setenv("SLOTSTREAM_WORKERS", "3")
    monkeypatch.setenv("SLOTSTREAM_REDIS_URL", "")
    assert (Settings.load().workers, Settings.load(workers="2").workers) == (3, 2)
    assert (Settings.load().host, Settings.load().redis_url) == ("127.0.0.1", None)
    assert "--workers or SLOTSTREAM_WORKERS" in failure("serve", "--workers", "none")


@pytest.mark.parametrize("workers", [1, 2])
def test_cuda_without_a_gpu_stops_with_the_cause(tmp_path, workers):
    server = Server(tmp_path, device="cuda", workers=workers)
    server.env["CUDA_VISIBLE_DEVICES"] = ""
    try:
        assert server.launch().process.wait(120) != 0
    finally:
        server.kill()
    assert "slotstream serve: cannot run on cuda: " in server.log() and "Traceback" not in server.log()
