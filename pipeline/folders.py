"""Where socialgnn keeps things on this machine."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder for models, results and embedded data, which only its owner may open."""
    chosen = os.environ.get("SOCIALGNN_HOME") or platformdirs.user_data_dir("socialgnn")
    folder = Path(chosen).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def downloads() -> Path:
    """The folder for Neo4j's jars and Java, shared by every home and safe to delete."""
    return platformdirs.user_cache_path("socialgnn", ensure_exists=True)
