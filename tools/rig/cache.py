"""Build each part of the rig once for each recipe, however many processes ask for it."""

import hashlib
import inspect
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from rig import Unavailable

ROOT = user_cache_path("dwelt") / "rig"
_failures: dict[Path, str] = {}


def built(name: str, build: Callable[[Path, Path], None], *recipe: object) -> Path:
    """Return the folder that `build(folder, scratch)` fills. Nothing in `scratch` is kept.

    It is built again when the source of `build` or the values in `recipe` change.
    """
    if sys.platform != "linux":
        raise Unavailable("the rig is built from Debian's packages, and needs Linux")
    import fcntl

    key = hashlib.sha256(repr((inspect.getsource(build), recipe)).encode()).hexdigest()[:12]
    folder = ROOT / f"{name}-{key}"
    if folder in _failures:
        raise Unavailable(_failures[folder])
    if not folder.exists():
        ROOT.mkdir(parents=True, exist_ok=True)
        with (ROOT / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                _build(name, build, folder)
    return folder


def _build(name: str, build: Callable[[Path, Path], None], folder: Path) -> None:
    print(f"rig: building {name}", file=sys.stderr, flush=True)
    work = ROOT / f"{name}.partial"
    shutil.rmtree(work, ignore_errors=True)
    result, scratch = work / "result", work / "scratch"
    result.mkdir(parents=True)
    scratch.mkdir()
    try:
        build(result, scratch)
        result.rename(folder)
    except Unavailable as error:
        _failures[folder] = f"{name} is unavailable: {error}"
        raise Unavailable(_failures[folder]) from error
    finally:
        shutil.rmtree(work)
