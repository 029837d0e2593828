"""Tools to link and run the machine code that mpy-cross makes for the ESP32."""

import shutil
from pathlib import Path

from rig.cache import built
from rig.debian import Archive
from rig.qemu import program

_RELEASE = "bookworm"  # its programs also run on Debian 13


def qemu() -> Path:
    """Return qemu-xtensa. With `-cpu dc233c` it has the ESP32's register windows."""
    return program("xtensa")


def assembler() -> Path:
    """Return an assembler for the ESP8266, which lacks the windowed opcodes: spell those as bytes."""
    return _binutils() / "xtensa-lx106-elf-as"


def linker() -> Path:
    return _binutils() / "xtensa-lx106-elf-ld"


def _binutils() -> Path:
    return built("xtensa", _build, _RELEASE) / "usr/bin"


def _build(folder: Path, scratch: Path) -> None:
    Archive(scratch, _RELEASE).unpack(folder, "binutils-xtensa-lx106")
    shutil.rmtree(folder / "usr/share")
