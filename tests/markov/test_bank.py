import numpy as np
import pytest

from dwelt import HMM, Bank


def die(*faces):
    return HMM([1], [[1]], [faces])


MODELS = {"low": die(0.8, 0.1, 0.1, 0), "high": die(0.1, 0.8, 0.1, 0)}


@pytest.mark.parametrize(
    ("options", "obs", "winner"),
    [
        ({}, [0, 0, 1], "low"),
        ({}, [1, -1], "high"),
        ({}, [0, 3], None),
        ({}, [-1], None),
        ({}, [], None),
        ({"margin": np.log(7.9)}, [0, 0, 1], "low"),
        ({"margin": np.log(8.1)}, [0, 0, 1], None),
        ({"threshold": np.log(0.79)}, [0, 0, -1], "low"),
        ({"threshold": np.log(0.81)}, [0, 0, -1], None),
        ({"background": die(0.25, 0.25, 0.25, 0.25)}, [0, 2], "low"),
        ({"background": die(0.25, 0.25, 0.25, 0.25)}, [0, 2, 2], None),
    ],
)
def test_picking(options, obs, winner):
    assert Bank(MODELS, **options).pick(obs) == winner


def test_log_likelihoods():
    assert Bank(MODELS).log_likelihoods([0]) == pytest.approx({"low": np.log(0.8), "high": np.log(0.1)})


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ({}, {}, "at least one"),
        (MODELS, {"background": die(1)}, "same number of symbols"),
        (MODELS, {"threshold": 0.5}, "log-probability"),
    ],
)
def test_bad_banks(models, options, message):
    with pytest.raises(ValueError, match=message):
        Bank(models, **options)
