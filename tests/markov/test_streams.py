"""Streams and blocks must repeat what the whole-sequence methods say, whatever the model and the input."""

import tracemalloc
from math import comb

import numpy as np
import pytest

from dwelt import HMM
from markov.reference import close, random_model

MODELS = {
    "dense": lambda: random_model(0, 9),
    "zeros": lambda: random_model(1, 4, zeros=0.7),
    "second order": lambda: random_model(2, 3, zeros=0.6, order=2),
    "singular": lambda: HMM([1, 0], [[0.5, 0.5]] * 2, [[0.5, 0.5, 0, 0, 0], [0, 0.2, 0.4, 0.4, 0]]),
    "absorbing": lambda: HMM([1, 0], [[0.5, 0.5], [0, 1]], [[1e-40, 0, 1, 0, 0], [0.5, 0.2, 0, 0.3, 0]]),
}
OBS = np.random.default_rng(0).integers(-1, 5, 170)


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]()


def test_filtering(model):
    stream = model.filter_stream()
    close([stream.update(symbol) for symbol in OBS], model.filter(OBS))
    assert stream.log_likelihood == pytest.approx(model.log_likelihood(OBS))


@pytest.mark.parametrize("lag", [0, 1, 7, 80, 200])
def test_lagged_answers(model, lag):
    smoother, decoder = model.smooth_stream(lag), model.viterbi_stream(lag)
    assert len(smoother.pending()) == len(decoder.pending()) == 0
    for step, symbol in enumerate(OBS):
        posterior, state = smoother.update(symbol), decoder.update(symbol)
        if step < lag:
            assert posterior is None and state is None
        else:
            close(posterior, model.smooth(OBS[: step + 1])[step - lag])
            assert state == model.viterbi(OBS[: step + 1])[1][step - lag]
    first = max(len(OBS) - lag, 0)
    close(smoother.pending(), model.smooth(OBS)[first:])
    assert decoder.pending().tolist() == model.viterbi(OBS)[1][first:].tolist()


@pytest.mark.parametrize("symbol", [5, -2, 1.0, None, "1"])
def test_a_refused_symbol_changes_nothing(symbol):
    model = random_model(0, 3)
    stream = model.filter_stream()
    stream.update(2)
    with pytest.raises(ValueError, match="integer from -1 to 4"):
        stream.update(symbol)
    close(stream.update(3), model.filter([2, 3])[-1])


@pytest.mark.parametrize(("block", "checkpoints"), [(1, 1), (1, 3), (7, 2), (85, 5), (1000, 32)])
def test_blocks(model, block, checkpoints):
    firsts, rows = zip(*model.smooth_blocks(OBS.tolist(), block=block, checkpoints=checkpoints), strict=True)
    assert firsts[::-1] == tuple(range(0, len(OBS), block))
    close(np.concatenate(rows[::-1]), model.smooth(OBS))


class Endless:
    """A long sequence that takes no memory, and counts how often each slice is read."""

    def __init__(self, length, reads=None):
        self.length, self.reads = length, reads

    def __len__(self):
        return self.length

    def __getitem__(self, steps):
        if self.reads is not None:
            self.reads[steps.start] += 1
        return np.arange(*steps.indices(self.length)) % 5


@pytest.mark.parametrize(("checkpoints", "repeats"), [(1, 6), (3, 1), (3, 4), (8, 3)])
def test_blocks_are_filtered_no_more_often_than_promised(checkpoints, repeats):
    reads = np.zeros(comb(checkpoints + 1 + repeats, repeats), int)
    list(random_model(0, 2).smooth_blocks(Endless(len(reads), reads), block=1, checkpoints=checkpoints))
    assert reads.min() >= 1 and reads.max() <= repeats + 1


def test_the_memory_of_blocks_ignores_the_length():
    model = random_model(0, 16)

    def peak(length):
        tracemalloc.start()
        try:
            for _ in model.smooth_blocks(Endless(length), block=256, checkpoints=8):
                pass
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    model.smooth([0])
    assert peak(100_000) < 1.2 * peak(5_000) < 200_000
