"""A Java that can run Neo4j: one that is on the machine, or else conda-forge's."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection
from pathlib import Path

from filelock import FileLock

from socialgnn.errors import ServerError
from socialgnn.folders import downloads
from socialgnn.progress import progress, say
from socialgnn.servers import conda

# Every supported Neo4j runs on this one.
_INSTALLED_RELEASE = 21


def find_java(releases: Collection[int]) -> Path:
    """The `java` of one of these releases, which is installed if there is none."""
    found = [
        shutil.which("java", path=Path(os.environ.get("JAVA_HOME", os.devnull), "bin")),
        shutil.which("java"),
        *sorted(Path("/usr/lib/jvm").glob("*/bin/java")),
    ]
    suitable = (Path(java) for java in found if java and release_of(Path(java)) in releases)
    return next(suitable, None) or install_java(downloads() / f"java-{_INSTALLED_RELEASE}")


def release_of(java: Path) -> int | None:
    """The major version, or None if this `java` does not run."""
    answer = subprocess.run([java, "-version"], capture_output=True, text=True, check=False)
    match = re.search(r'version "(\d+)', answer.stderr)
    return int(match[1]) if match else None


def install_java(prefix: Path) -> Path:
    finished = prefix / "installed"
    with FileLock(f"{prefix}.lock"):
        if not finished.exists():
            say(f"Installing Java {_INSTALLED_RELEASE} in {prefix}. This happens once.")
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                with progress("Installing Java", None):
                    conda.install(prefix, f"openjdk {_INSTALLED_RELEASE}.*")
            # rattler's errors share no base class.
            except Exception as error:
                raise ServerError(
                    f"Cannot install Java ({str(error).splitlines()[0]}). Install Java "
                    f"{_INSTALLED_RELEASE} yourself, or set NEO4J_URI to use your own server."
                ) from error
            finished.touch()
    return prefix / "lib/jvm/bin/java"
