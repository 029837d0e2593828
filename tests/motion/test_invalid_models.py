"""Pointers are unchecked, so a model with a right checksum and wrong contents must be refused on loading."""

import numpy as np
import pytest

from dwelt.modelfile import pack, unpack
from dwelt_firmware.modelfile import ModelError
from dwelt_firmware.motion import Recogniser


def parts(model):
    file = unpack(model)
    names = ["chains", "shapes", "curve"] if file.about["preset"] == "gestures" else ["network"]
    return file.about, {name: bytes(file.read(name)) for name in names}


def assert_refused(about, tables):
    with pytest.raises(ModelError, match="not a valid model"):
        Recogniser(unpack(pack(about, tables)))


def test_every_setting_is_checked(model):
    about, tables = parts(model)
    for name in about.keys() - {"input"}:
        assert_refused({key: value for key, value in about.items() if key != name}, tables)
        for wrong in -1, 1 << 30, None, [], [7], "x", 0.5:
            assert_refused(about | {name: wrong}, tables)


def test_every_table_is_measured(model):
    about, tables = parts(model)
    for name, content in tables.items():
        for wrong in b"", content[:-8], content + bytes(8):
            assert_refused(about, tables | {name: wrong})


@pytest.mark.parametrize(("column", "value"), [(0, 0), (0, 60000), (2, 1024), (3, 5)])
def test_chains_are_checked(gestures_model, column, value):
    about, tables = parts(gestures_model)
    rows = np.frombuffer(tables["chains"], "<u2").copy()
    rows[column] = value
    assert_refused(about, tables | {"chains": rows.tobytes()})


def test_a_block_that_would_overrun_is_refused(gestures_model):
    recogniser = Recogniser(unpack(gestures_model))
    for words, count in (99, 33), (5, 2), (3, -1):
        with pytest.raises(ValueError, match="number of samples"):
            recogniser.feed(np.zeros(words, np.int32), count)
