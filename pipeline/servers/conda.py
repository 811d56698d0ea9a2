"""Programs from conda-forge, installed into a folder of their own."""

import asyncio
from pathlib import Path


def install(prefix: Path, *packages: str) -> None:
    import rattler

    async def solve_and_install() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
        await rattler.install(records, prefix, execute_link_scripts=False, show_progress=False)

    asyncio.run(solve_and_install())
