import os
import subprocess
import sys

EXAMPLES = os.environ.get("ANCHOR_TEST_EXAMPLES", "5")


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_contract(http, holder, tmp_path):
    client = holder("admin", workspaces=["*"])
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", str(http.base_url.join("/openapi.json"))),
        *("--header", f"Authorization: Bearer {client.key}", "--phases", "fuzzing"),
        *("--checks", "not_a_server_error,response_schema_conformance", "--seed", "6"),
        *("--max-examples", EXAMPLES, "--generation-database", "none", "--suppress-health-check", "all"),
    ]
    result = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"}
    )
    assert result.returncode == 0 and " passed" in result.stdout, result.stdout + result.stderr
