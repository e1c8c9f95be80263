import subprocess
import sys


def test_generated_requests_find_no_server_error_and_no_undocumented_reply(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += ["--checks", checks, "--phases", "examples,coverage,fuzzing", "--max-examples", "25"]
    command += ["--seed", "1", "--include-path-regex", "^/v1", "--suppress-health-check", "all"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 10" in result.stdout
    assert server.metric("slotstream_requests_total", status="500") == 0
