"""QEMU's user-mode emulators, which Debian 13 links statically."""

import shutil
from pathlib import Path

from rig.cache import built
from rig.debian import Archive

_RELEASE = "trixie"
_TARGETS = ("arm", "xtensa", "riscv32")


def program(target: str) -> Path:
    """Return the emulator for `arm`, `xtensa` or `riscv32`."""
    return built("qemu", _build, _RELEASE, _TARGETS) / f"qemu-{target}"


def _build(folder: Path, scratch: Path) -> None:
    Archive(scratch, _RELEASE).unpack(scratch / "root", "qemu-user")
    for target in _TARGETS:
        shutil.copy(scratch / f"root/usr/bin/qemu-{target}", folder)
