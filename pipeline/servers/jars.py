"""Neo4j's jars, fetched once and checked against the SHA-256 sums beside this file."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from socialgnn.errors import ServerError
from socialgnn.folders import downloads
from socialgnn.progress import progress, say


def neo4j_jars(version: str) -> Path:
    """The folder of the jars. Neo4j is under the GPL, so it is downloaded and never shipped."""
    return pinned_jars(__package__, f"neo4j-{version}")


def pinned_jars(package: str, name: str) -> Path:
    """The folder of the jars that `name`.txt in `package` lists, each with its sum."""
    pins = files(package).joinpath(f"{name}.txt").read_text().splitlines()
    folder = downloads() / name
    fetch_jars(dict(line.split() for line in pins), folder)
    return folder


def fetch_jars(sums: dict[str, str], folder: Path, repository: str | None = None) -> None:
    """Put each `group:artifact:version[:classifier]` in `folder`, unless it is there.

    A jar gets its name only once its sum is right, so an interrupted download does no harm.
    """
    with FileLock(f"{folder}.lock"):
        missing = [each for each in sums if not _place(folder, each).exists()]
        if not missing:
            return
        say(f"Downloading {len(missing)} jars of {folder.name}. This happens once.")
        partial = Path(f"{folder}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        folder.mkdir(exist_ok=True)

        def fetch(coordinate: str) -> None:
            jar = _download(coordinate, partial, repository)
            if hashlib.sha256(jar.read_bytes()).hexdigest() != sums[coordinate]:
                raise ServerError(
                    f"{coordinate} was downloaded with the wrong SHA-256, and is not used. Try "
                    "again, and check any proxy between you and Maven Central."
                )
            jar.replace(_place(folder, coordinate))

        with progress("Downloading Neo4j", len(missing)) as advance, ThreadPoolExecutor(8) as pool:
            for _ in pool.map(fetch, missing):
                advance(1)
        shutil.rmtree(partial)


def _place(folder: Path, coordinate: str) -> Path:
    return folder / f"{coordinate.replace(':', '-')}.jar"


def _download(coordinate: str, cache: Path, repository: str | None) -> Path:
    from jgo.maven import MavenContext

    group, artifact, version, *classifier = coordinate.split(":")
    remotes = {"given": repository} if repository else None
    maven = MavenContext(repo_cache=cache, remote_repos=remotes, timeout=60)
    component = maven.project(group, artifact).at_version(version)
    try:
        return Path(component.artifact(classifier="".join(classifier)).resolve())
    except (OSError, RuntimeError) as error:
        raise ServerError(
            f"Cannot download {coordinate} ({type(error).__name__}). Check the network and the "
            "disk and try again, or set NEO4J_URI to use a server of your own."
        ) from error
