import numpy as np
import pytest

from dwelt import HMM
from markov.reference import close, distributions, peer, random_model

MODELS = [(1, 0), (2, 0), (4, 0.5), (9, 0), (18, 0.5), (43, 0), (40, 0.93)]


@pytest.mark.parametrize(("states", "zeros"), MODELS)
def test_inference(states, zeros):
    model = random_model(states, states, zeros=zeros)
    obs, _ = model.sample(400, seed=1)
    other, column = peer(model), obs[:, None]
    close(model.log_likelihood(obs), other.score(column), 1e-8)
    close(model.smooth(obs), other.predict_proba(column), 1e-8)
    for step in 0, 1, 57, 399:
        close(model.filter(obs)[step], other.predict_proba(column[: step + 1])[-1], 1e-8)
    score, path = model.viterbi(obs)
    their_score, their_path = other.decode(column)
    close(score, their_score, 1e-8)
    assert path.tolist() == their_path.tolist()


@pytest.mark.parametrize(("states", "zeros"), [(2, 0), (5, 0.3), (9, 0), (18, 0.5), (30, 0.85)])
def test_baum_welch(states, zeros):
    model = random_model(states, states, zeros=zeros)
    sequences = [model.sample(length, seed=length)[0] for length in (900, 1, 500)]
    fitted = model.fit(sequences, iterations=6)
    other = peer(model, 6).fit(np.concatenate(sequences)[:, None], [900, 1, 500])
    visited = other.transmat_.sum(axis=1) > 0
    close(fitted.start, other.startprob_, 1e-8)
    close(fitted.transitions[visited], other.transmat_[visited], 1e-8)
    close(fitted.emissions[visited], other.emissionprob_[visited], 1e-8)


def test_the_umbrella_world():
    """The figures of Russell and Norvig's worked example."""
    model = HMM([0.5, 0.5], [[0.7, 0.3], [0.3, 0.7]], [[0.9, 0.1], [0.2, 0.8]])
    close(model.filter([0, 0])[:, 0], [0.818, 0.883], 5e-4)
    close(model.smooth([0, 0])[:, 0], [0.883, 0.883], 5e-4)
    assert model.viterbi([0, 0, 1, 0, 0])[1].tolist() == [0, 0, 1, 0, 0]


@pytest.mark.parametrize(("states", "reach"), [(3, 1), (12, 1), (12, 12)])
def test_a_left_to_right_model_can_change_its_mind_after_thousands_of_nats(states, reach):
    ahead = np.arange(states) - np.arange(states)[:, None]
    transitions = distributions(np.random.default_rng(0), (states, states)) * (ahead >= 0) * (ahead <= reach)
    transitions /= transitions.sum(axis=1, keepdims=True)
    emissions = np.full((states, 2), [0.001, 0.999])
    emissions[0] = 0.999, 0.001
    model = HMM(np.eye(states)[0], transitions, emissions)
    obs = np.repeat([0, 1, 0, 1], [5, 400, 1500, 30])
    other, column = peer(model), obs[:, None]
    assert model.filter(obs)[404, 0] == 0 and model.smooth(obs)[404, 0] > 0.99
    close(model.log_likelihood(obs), other.score(column), 1e-8)
    close(model.smooth(obs), other.predict_proba(column), 1e-8)
    close(model.fit([obs], 1).transitions[0], other.fit(column).transmat_[0], 1e-8)


def test_probabilities_at_the_bottom_of_the_float_range():
    model = HMM([1, 1e-300], [[1, 1e-310], [1e-200, 1]], [[1, 1e-250, 0], [1e-305, 1, 1e-320]])
    obs = np.array([0, 0, 2, 0, 1, 1, 0, 0, 0, 1, 2, 2, 0])
    close(model.log_likelihood(obs), peer(model).score(obs[:, None]), 1e-8)
    close(model.smooth(obs), peer(model).predict_proba(obs[:, None]), 1e-8)


def test_a_long_sequence_does_not_drift():
    emissions = [0.3, 0.6, 0.1]
    model = HMM([0.2, 0.8], [[0.9, 0.1], [0.4, 0.6]], [emissions, emissions])
    obs, _ = model.sample(1_000_000, seed=0)
    close(model.log_likelihood(obs), np.bincount(obs) @ np.log(emissions), 1e-8)
