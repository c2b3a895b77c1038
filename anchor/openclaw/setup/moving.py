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
    with NamedTemporaryFile(dir=setup_dir()) as file:
        try:
            with agent_memory(new | without_models, workspace, agent) as target:
                place = target.describe()
            with agent_memory(old | without_models, workspace, agent) as source:
                if source.describe() == place or (source.is_remote and target.is_remote):
                    return None
                source.sync()  # delivers what waits in the spool
                archive.export_lines(source, file)
            file.flush()
            with agent_memory(new | without_models, workspace, agent) as target:
                archive.import_export(target, Path(file.name), Report())
        except AnchorError as error:
            raise AnchorError(
                error.code,
                f"The memory cannot be copied from the earlier database. {error}\n"
                "`anchor setup openclaw --no-copy` goes on without it.",
            ) from None
    return source.describe()
