import pickle
import subprocess
import sys

import numpy as np
import pytest

from dwelt import HMM, HMM2
from markov.reference import close, random_model

START, TRANSITIONS, EMISSIONS = [0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]], [[0.9, 0.1, 0], [0.2, 0.8, 0]]


@pytest.fixture
def model():
    return HMM(START, TRANSITIONS, EMISSIONS)


def test_importing_the_package_loads_neither_numpy_nor_numba():
    code = "import dwelt, sys; print('numpy' in sys.modules, 'numba' in sys.modules, hasattr(dwelt, 'HMM3'))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False"] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([START], TRANSITIONS, EMISSIONS), r"start must have the shape \(any\)"),
        (([], TRANSITIONS, EMISSIONS), "start must sum to 1"),
        ((START, EMISSIONS, EMISSIONS), r"transitions must have the shape \(2, 2\), not \(2, 3\)"),
        ((START, [[1, 0], [0.5, 0.4]], EMISSIONS), r"transitions\[1\] must sum to 1, but sums to 0.9"),
        ((START, [[1, 0], [1]], EMISSIONS), "transitions must be a rectangular array"),
        ((START, TRANSITIONS, [[1, 0], [np.nan, 1]]), r"emissions\[1\]\[0\] is nan"),
        (([-0.5, 1.5], TRANSITIONS, EMISSIONS), r"start\[0\] is -0.5"),
    ],
)
def test_bad_probabilities(arguments, message):
    with pytest.raises(ValueError, match=message):
        HMM(*arguments)


@pytest.mark.parametrize(
    ("obs", "message"),
    [
        ([0, 1.5], "must be integers"),
        ([0, None], "must be integers"),
        ("01", "must be integers"),
        ([0, 3], r"obs\[1\] must be from -1 to 2, not 3"),
        ([-2], "not -2"),
        (np.array([2**64 - 1], np.uint64), "from -1 to 2"),
        ([[0, 1], [1, 0]], "one integer a step"),
        (1, "one integer a step"),
    ],
)
def test_bad_observations(model, obs, message):
    for method in model.log_likelihood, model.viterbi, model.filter, model.smooth:
        with pytest.raises(ValueError, match=message):
            method(obs)


def test_any_container_of_integers_will_do(model):
    frozen = np.array([0, 1, 1])
    frozen.flags.writeable = False
    for obs in (0, 1, 1), np.uint8([0, 1, 1]), frozen, frozen[:, None], np.array([1, 1, 0])[::-1], frozen > 0:
        close(model.smooth(obs), model.smooth([0, 1, 1]))


def test_an_empty_sequence(model):
    assert model.log_likelihood([]) == model.viterbi([])[0] == 0
    assert model.filter([]).shape == model.smooth([]).shape == (0, 2)
    assert list(model.smooth_blocks([])) == []


def test_a_model_never_changes_and_can_be_pickled():
    start = np.array(START)
    model = HMM(start, TRANSITIONS, EMISSIONS)
    start[:] = 0
    model.fit([[0, 0, 0]])
    with pytest.raises(ValueError, match="read-only"):
        model.transitions[0, 0] = 0
    close(pickle.loads(pickle.dumps(model)).log_likelihood([0]), np.log(0.6 * 0.9 + 0.4 * 0.2))


def test_a_symbol_that_no_state_emits_is_decoded_as_missing(model):
    assert model.log_likelihood([0, 2, 1]) == model.viterbi([0, 2, 1])[0] == -np.inf
    close(model.smooth([0, 2, 1]), model.smooth([0, -1, 1]))
    assert model.viterbi([0, 2, 1])[1].tolist() == model.viterbi([0, -1, 1])[1].tolist()


def test_decoders_escape_from_an_absorbing_state():
    model, obs = HMM([1, 0], [[0.5, 0.5], [0, 1]], np.eye(2)), [1, 0, 0, 1, 1, 0, 1]
    score, path = model.viterbi(obs)
    assert score == model.log_likelihood(obs) == -np.inf
    assert path.tolist() == obs
    close(model.filter(obs), np.eye(2)[obs])
    close(model.smooth(obs), np.eye(2)[obs])
    close(model.fit([obs]).transitions, [[1 / 3, 2 / 3], [0, 1]])


def test_pseudocounts_keep_unseen_symbols_possible_and_forbidden_moves_forbidden():
    model = HMM([1, 0], [[0.5, 0.5], [0, 1]], [[1, 0, 0], [0, 0.5, 0.5]])
    fitted = model.fit([[0, 0, 0, 1]], iterations=1, pseudocount=1)
    close(fitted.transitions, [[0.6, 0.4], [0, 1]])
    close(fitted.emissions, [[4 / 6, 1 / 6, 1 / 6], [0.25, 0.5, 0.25]])


def test_training_stops_at_the_tolerance(model):
    obs = [[0, 1, 1, 0, 0, 0, 1]]
    close(model.fit(obs, 50, tolerance=100).emissions, model.fit(obs, 2).emissions)


@pytest.mark.parametrize(
    ("sequences", "options", "message"),
    [
        ([0, 1], {}, "list of sequences"),
        ([[]], {}, "at least one step"),
        ([[0], [0, 7]], {}, r"sequences\[1\]\[1\]"),
        ([[0]], {"iterations": -1}, "iterations"),
        ([[0]], {"pseudocount": np.nan}, "pseudocount"),
    ],
)
def test_bad_training(model, sequences, options, message):
    with pytest.raises(ValueError, match=message):
        model.fit(sequences, **options)


def test_counting_at_second_order():
    paths = [[0, 0, 1, 0, 0, 0], [0]]
    model = HMM2.from_labelled([[0, 1, 1, -1, 0, 0], [0]], paths, states=2, symbols=2, pseudocount=0)
    close(model.start, [1, 0])
    close(model.first_transitions, [[1, 0], [0.5, 0.5]])
    close(model.transitions, [[[0.5, 0.5], [1, 0]], [[1, 0], [0.5, 0.5]]])
    close(model.emissions, [[0.8, 0.2], [0, 1]])
    with pytest.raises(ValueError, match="same length"):
        HMM2.from_labelled([[0], [0]], paths, states=2, symbols=2)


@pytest.mark.parametrize("order", [1, 2])
def test_counting_recovers_the_model_that_was_sampled(order):
    model = random_model(3, 3, order=order)
    obs, path = model.sample(200_000, seed=0)
    counted = type(model).from_labelled([obs], [path], states=3, symbols=5)
    close(counted.transitions, model.transitions, 0.03)
    close(counted.emissions, model.emissions, 0.01)
    assert model.sample(50, seed=0)[0].tolist() == obs[:50].tolist()
