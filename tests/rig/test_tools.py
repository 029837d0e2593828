import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import Unavailable, cache, toolchain, xtensa


def test_a_pico_s_viper_runs_with_32_bit_words(micropython32, tmp_path):
    source = tmp_path / "package/kernel.py"
    source.parent.mkdir()
    source.write_text("@micropython.viper\ndef shift(a: int) -> int:\n    return a << 30\n")
    folder = micropython32.compile_modules([source], tmp_path, tmp_path / "compiled")
    script = "from package.kernel import shift\nprint(shift(2))"
    assert micropython32.run(script, path=folder) == "-2147483648\n"


def test_a_failed_script_raises_its_traceback(micropython32):
    with pytest.raises(micropython32.ScriptError, match="ZeroDivisionError"):
        micropython32.run("1 // 0")


def test_c_compiles_to_thumb(tmp_path):
    (tmp_path / "f.c").write_text("#include <stdint.h>\nint32_t f(int32_t a) { return a + 1; }")
    options = ["-O2", "-mcpu=cortex-m0plus", "-mthumb", "-c", "f.c"]
    subprocess.run([toolchain.gcc(), *options], cwd=tmp_path, check=True)
    subprocess.run([toolchain.objcopy(), "-O", "binary", "-j", ".text", "f.o", "f"], cwd=tmp_path, check=True)
    assert (tmp_path / "f").read_bytes() == bytes.fromhex("0130 7047")  # adds r0, #1; bx lr


def test_an_xtensa_program_links_and_runs(tmp_path):
    exit_42 = ".global _start\n_start: movi a2, 118; movi a6, 42; .byte 0, 0x50, 0\n"
    (tmp_path / "f.s").write_text(exit_42)
    subprocess.run([xtensa.assembler(), "f.s", "-o", "f.o"], cwd=tmp_path, check=True)
    subprocess.run([xtensa.linker(), "f.o", "-o", "f"], cwd=tmp_path, check=True)
    assert subprocess.run([xtensa.qemu(), "-cpu", "dc233c", tmp_path / "f"]).returncode == 42


def test_a_part_is_built_once_for_each_recipe(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "ROOT", tmp_path)
    scratches = []

    def build(folder, scratch):
        scratches.append(scratch)
        (folder / "part").touch()

    with ThreadPoolExecutor(4) as pool:
        folders = list(pool.map(lambda recipe: cache.built("part", build, recipe), [1, 1, 1, 2]))
    assert len(scratches) == len(set(folders)) == 2
    assert all((folder / "part").exists() for folder in folders)
    assert not scratches[0].exists()


def test_a_failed_build_keeps_nothing_and_says_why(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "ROOT", tmp_path)

    def build(folder, scratch):
        (folder / "half").touch()
        raise Unavailable("no mirror")

    with pytest.raises(Unavailable, match="part is unavailable: no mirror"):
        cache.built("part", build)
    assert [path.name for path in tmp_path.iterdir()] == ["part.lock"]
