"""Writing so that a crash leaves the old files or the new ones, and never a part."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import save_file

from socialgnn.errors import writing

Arrays = dict[str, NDArray[Any]]
Files = dict[str, bytes | Arrays]


def replace_file(path: Path, content: bytes) -> None:
    """Unless its folder has been deleted."""
    with writing(path), suppress(FileNotFoundError):
        _write_file(path.with_suffix(".partial"), content).replace(path)


def write_folder(folder: Path, files: Files) -> None:
    partial = folder.with_suffix(f".partial{secrets.token_hex(4)}")
    try:
        with writing(folder):
            partial.mkdir(parents=True)
            for name, content in files.items():
                _write_file(partial / name, content)
            _flush(partial)
            partial.rename(folder)
            _flush(folder.parent)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _write_file(path: Path, content: bytes | Arrays) -> Path:
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        try:
            save_file({name: np.asarray(each, order="C") for name, each in content.items()}, path)
        except SafetensorError as error:
            raise OSError(str(error)) from error
    _flush(path)
    return path


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
