from click.testing import CliRunner

from anchor.cli import main


def test_evidence_edit_and_rebuild(memory, tell, database_url, scope, monkeypatch):
    def run(*arguments):
        result = CliRunner().invoke(
            main, [*arguments, "--user", scope["user"], "--workspace", scope["workspace"]]
        )
        assert result.exit_code == 0, result.output
        return result.output

    monkeypatch.setenv("ANCHOR_DATABASE_URL", database_url)
    tell(1, "Hello. I live in Oslo.")
    assert "sessions/main/day1.jsonl#L1" in run("evidence", "home")
    assert (run("edit", "home", "--pin"), memory.history("home")[0].pinned) == ("Changed.\n", True)
    assert "1 memory derived from 1 message." in run("rebuild")
