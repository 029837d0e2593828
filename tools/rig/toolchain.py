"""The C compiler for the Pico's Cortex-M0+."""

import shutil
from pathlib import Path

from rig.cache import built
from rig.debian import Archive

# Debian 12's programs also run on Debian 13, and one compiler everywhere keeps cycle counts equal.
_RELEASE = "bookworm"
_PACKAGES = (
    "binutils-arm-none-eabi",
    "gcc-arm-none-eabi",
    "libnewlib-arm-none-eabi",
    "libnewlib-dev",
    "libstdc++-arm-none-eabi-dev",
)
_LIBRARIES = ("libgmp10", "libisl23", "libmpc3", "libmpfr6")  # what gcc needs beyond a base system


def gcc() -> Path:
    """Return arm-none-eabi-gcc. Pass it `-mcpu=cortex-m0plus -mthumb`: it has no other libraries."""
    return programs() / "arm-none-eabi-gcc"


def objcopy() -> Path:
    return programs() / "arm-none-eabi-objcopy"


def programs() -> Path:
    """Return the folder of all the arm-none-eabi programs."""
    return built("toolchain", _build, _RELEASE, _PACKAGES, _LIBRARIES) / "usr/bin"


def _build(folder: Path, scratch: Path) -> None:
    archive = Archive(scratch, _RELEASE)
    archive.unpack(folder, *_PACKAGES, *_LIBRARIES)
    target = folder / "usr/lib/arm-none-eabi"
    (target / "lib").symlink_to("newlib")
    (target / "include").symlink_to("../../include/newlib")
    # The linker asks for libstdc++, a 300 MB download, but the firmware takes nothing from it.
    (target / "newlib/thumb/v6-m/nofp/libstdc++.a").write_text("!<arch>\n")

    (compiler,) = folder.glob("usr/lib/gcc/arm-none-eabi/*")
    shutil.rmtree(folder / "usr/share")
    for libraries in compiler, target / "newlib":
        for variant in [libraries / "arm", *(libraries / "thumb").iterdir()]:
            if variant.name != "v6-m":
                shutil.rmtree(variant)

    # Let the compiler proper find the libraries that were unpacked beside it.
    (shared,) = folder.glob("usr/lib/*-linux-gnu*")
    for name in "cc1", "cc1plus", "lto1":
        (compiler / name).rename(compiler / f"{name}.real")
        search = f'"${{0%/*}}/../../../{shared.name}"'
        (compiler / name).write_text(f'#!/bin/sh\nLD_LIBRARY_PATH={search} exec "$0.real" "$@"\n')
        (compiler / name).chmod(0o755)
