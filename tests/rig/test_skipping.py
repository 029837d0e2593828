import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rig

TESTS = """
import pytest, rig

@pytest.fixture
def part():
    raise rig.Unavailable("no mirror")

def test_fixture(part): pass
def test_call(): raise rig.Unavailable("no mirror")
def test_recordings(shared): pass
"""


@pytest.mark.parametrize(
    ("ci", "status", "summary"), [("", 0, "3 skipped"), ("true", 1, "1 failed, 2 errors")]
)
def test_what_cannot_be_had_is_skipped_with_its_reason_except_in_ci(tmp_path, ci, status, summary):
    tests = tmp_path / "checkout/tests"
    tests.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tests)
    (tests / "test_it.py").write_text(TESTS)
    env = os.environ | {"CI": ci, "PYTHONPATH": str(Path(rig.__file__).parents[1])}
    line = [sys.executable, "-m", "pytest", "-ra", f"--basetemp={tmp_path / 'temp'}"]
    done = subprocess.run(line, cwd=tests, env=env, capture_output=True, text=True)
    assert done.returncode == status
    assert all(text in done.stdout for text in (summary, "no mirror", "the recordings are not at"))
