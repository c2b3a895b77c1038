"""Take the agents' memory along when the options come to name another database.

A new, empty one would lose what was stored, and take in again from the files what was forgotten.
"""

from pathlib import Path
from tempfile import NamedTemporaryFile

from anchor.errors import AnchorError
from anchor.importing import Report
from anchor.openclaw.host_config import Config
from anchor.openclaw.setup.journal import setup_dir
from anchor.openclaw.setup.pinning import agent_memory
from anchor.transfer import archive


def copy_memory(old: Config, new: Config, agent: str, workspace: Path) -> str | None:
    """Merge an agent's memory into the new database. Returns where it came from, if that is another."""
    without_models = {"embeddings": "off", "llmUrl": None}
    try:
        with (
            agent_memory(old | without_models, workspace, agent) as source,
            agent_memory(new | without_models, workspace, agent) as target,
            NamedTemporaryFile(dir=setup_dir()) as file,
        ):
            if source.describe() == target.describe() or (source.is_remote and target.is_remote):
                return None
            source.sync()  # delivers what waits in the spool
            archive.export_lines(source, file)
            file.flush()
            archive.import_export(target, Path(file.name), Report())
            return source.describe()
    except AnchorError as error:
        cause, cure = (
            "The memory cannot be copied from the earlier database",
            "`--no-copy` goes on without it",
        )
        raise AnchorError(error.code, f"{cause}. {error}\n{cure}.") from None
