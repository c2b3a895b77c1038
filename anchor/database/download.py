"""A script: `download.py PREFIX PACKAGE...` installs from conda-forge, or prints why it could not."""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

import rattler


async def install(prefix: Path, packages: list[str]) -> None:
    shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted download left
    with tempfile.TemporaryDirectory(dir=prefix.parent) as cache:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=Path(cache, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        megabytes = sum(record.size or 0 for record in records) / 1e6
        print(f"Downloading {prefix.name} ({megabytes:.0f} MB), once only.", file=sys.stderr, flush=True)
        await rattler.install(records, prefix, cache_dir=Path(cache, "packages"), show_progress=True)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:
        print(" ".join(str(error).split()), flush=True)
        status = 1
    os._exit(status)  # rattler's threads can crash an interpreter that is shutting down
