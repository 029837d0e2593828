"""Compile functions with numba, once for each installation."""

import hashlib
import logging
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event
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

    numba itself notices a change only in a function's own file. A package on the host may call the
    kernels in the firmware's package of the same name, and those may call others that they import.
    """
    firmware = Path(dwelt_firmware.__file__).parent
    kernels = {*(firmware / package.name).glob("*.py")}
    for name in re.findall(rb"from \.\.(\w+)\.", b"".join(path.read_bytes() for path in kernels)):
        kernels.update((firmware / name.decode()).glob("*.py"))
    digest = hashlib.sha256((Path(__file__).parent / "viper" / "pointers.py").read_bytes())
    for path in sorted({*package.glob("*.py"), *kernels}):
        source = path.read_bytes()
        if b"@micropython.viper" in source or b"dwelt.jit" in source:
            digest.update(source)
    return user_cache_path("dwelt") / "kernels" / digest.hexdigest()[:16]


class _Notice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once."""

    _given = False

    def on_start(self, started: Any) -> None:
        if not self._given and started.data["dispatcher"].py_func.__module__.startswith("dwelt"):
            self._given = True
            logging.getLogger("dwelt").info("Compiling for this computer. It takes a few seconds, once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Notice())
