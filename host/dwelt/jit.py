"""Compile functions with numba, once for each installation."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from platformdirs import user_cache_path

import dwelt_firmware

P = ParamSpec("P")
R = TypeVar("R")


def jit(function: Callable[P, R], **options: Any) -> Callable[P, R]:
    """Return `function` as cached machine code that releases the GIL. `options` go to `numba.njit`."""
    theirs = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_folder(Path(function.__code__.co_filename).parent))
    try:
        return cast(Callable[P, R], numba.njit(cache=True, nogil=True, **options)(function))
    finally:
        numba.config.CACHE_DIR = theirs


@cache
def _cache_folder(package: Path) -> Path:
    """Name a folder after all the code that the functions of `package` may have inlined.

    numba itself notices a change only in a function's own file.
    """
    firmware = Path(dwelt_firmware.__file__).parent
    digest = hashlib.sha256((Path(__file__).parent / "viper" / "pointers.py").read_bytes())
    for path in sorted({*package.glob("*.py"), *firmware.glob("*.py")}):
        source = path.read_bytes()
        if b"@micropython.viper" in source or b"dwelt.jit" in source:
            digest.update(source)
    return user_cache_path("dwelt") / "kernels" / digest.hexdigest()[:16]
