"""Freeze what changed in `sql/` as an alembic revision.

python -m tools.revision SLUG     write the one unreleased revision, or write it again
python -m tools.revision --seal   release it: from then on it never changes
"""

import argparse
import hashlib
import re
import sys
from pathlib import Path

import pglast

from tools.sources import GRANTS, PREAMBLE, ROOT, read_sources

HAND_WRITTEN = "-- Written by hand: table changes, backfills and drops. `make revision` keeps this part.\n"
FROZEN = re.compile(r"^-- Frozen from (sql/\S+)\n", re.MULTILINE)

RUNNER = '''"""{title}"""

from pathlib import Path

from alembic import context, op

revision = "{number:04}"
down_revision = {previous}


def upgrade() -> None:
    # op.execute would take the SQL's colons and percent signs for parameters.
    sql = Path(__file__).with_suffix(".sql").read_text("utf-8")
    if context.is_offline_mode():
        op.get_context().impl.static_output(sql)
    else:
        op.get_bind().exec_driver_sql(sql, execution_options={{"no_parameters": True}})


def downgrade() -> None:
    raise SystemExit("Anchor's revisions only roll forward. Restore a backup to go back.")
'''


def write_revision(slug: str, root: Path = ROOT) -> Path:
    versions = root / "alembic/versions"
    versions.mkdir(parents=True, exist_ok=True)
    sealed = read_seals(versions)
    released = sorted(versions / name for name in sealed if name.endswith(".sql"))
    drafts = [path for path in sorted(versions.glob("[0-9]*.*")) if path.name not in sealed]
    parts = [PREAMBLE, hand_written_part(drafts)] if released else [PREAMBLE]
    parts += [
        f"-- Frozen from {name}\n{text.rstrip()}\n" for name, text in files_to_freeze(root, released).items()
    ]
    for draft in drafts:
        draft.unlink()
    number = len(released) + 1
    script = versions / f"{number:04}_{slug}.sql"
    script.write_text("\n".join(parts), "utf-8")
    previous = f'"{number - 1:04}"' if released else None
    runner = RUNNER.format(title=slug.replace("_", " ").capitalize(), number=number, previous=previous)
    script.with_suffix(".py").write_text(runner, "utf-8")
    return script


def files_to_freeze(root: Path, released: list[Path]) -> dict[str, str]:
    sources = read_sources(root)
    if not released:
        return sources
    frozen: dict[str, str] = {}
    for script in released:
        _, *pieces = FROZEN.split(script.read_text("utf-8"))
        frozen.update(zip(pieces[::2], pieces[1::2], strict=True))
    return {
        name: text
        for name, text in sources.items()
        if name == GRANTS
        or (name.startswith("sql/functions/") and statements(text) != statements(frozen.get(name, "")))
    }


def statements(text: str) -> list[str]:
    """Without the comments between them. pglast's fingerprint would ignore function bodies too."""
    return list(pglast.split(text))


def hand_written_part(drafts: list[Path]) -> str:
    for draft in drafts:
        if draft.suffix == ".sql":
            return FROZEN.split(draft.read_text("utf-8"))[0].removeprefix(PREAMBLE).strip() + "\n"
    return HAND_WRITTEN


def read_seals(versions: Path) -> dict[str, str]:
    """The checksum of each released file, by name."""
    sums = versions / "SHA256SUMS"
    lines = sums.read_text("utf-8").splitlines() if sums.exists() else []
    return {name: checksum for checksum, name in map(str.split, lines)}


def broken_seals(versions: Path) -> list[str]:
    return [
        name
        for name, sealed in read_seals(versions).items()
        if not (versions / name).exists() or checksum(versions / name) != sealed
    ]


def seal(versions: Path) -> None:
    lines = [f"{checksum(path)}  {path.name}\n" for path in sorted(versions.glob("[0-9]*.*"))]
    (versions / "SHA256SUMS").write_text("".join(lines), "utf-8")


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("slug", nargs="?", default="")
    parser.add_argument("--seal", action="store_true")
    arguments = parser.parse_args()
    versions = ROOT / "alembic/versions"
    if broken := broken_seals(versions):
        sys.exit(f"Released revisions never change. Restore {', '.join(broken)} from git.")
    if arguments.seal:
        seal(versions)
    elif re.fullmatch(r"[a-z][a-z0-9_]*", arguments.slug):
        print(write_revision(arguments.slug).relative_to(ROOT))
    else:
        parser.error("name the revision in lower case with underscores: make revision name=add_tags")


if __name__ == "__main__":
    main()
