import numpy as np
import pytest

from markov.reference import close, joint, marginals, random_model

CASES = [(order, seed) for order in (1, 2) for seed in range(8)]


def case(order, seed):
    model = random_model(seed, 3, zeros=seed % 2 * 0.4, order=order)
    obs, _ = model.sample(min(seed + 1, 6), seed=seed)
    obs[np.random.default_rng(seed).random(len(obs)) < 0.25] = -1
    return model, obs


@pytest.mark.parametrize(("order", "seed"), CASES)
def test_inference(order, seed):
    model, obs = case(order, seed)
    weights = joint(model, obs)
    close(model.log_likelihood(obs), np.log(sum(weights.values())))
    close(model.smooth(obs), marginals(weights, 3))
    close(model.filter(obs), [marginals(joint(model, obs[: step + 1]), 3)[-1] for step in range(len(obs))])
    score, path = model.viterbi(obs)
    close([score, np.log(weights[tuple(path)])], np.log(max(weights.values())))


@pytest.mark.parametrize(("order", "seed"), CASES)
def test_one_round_of_baum_welch(order, seed):
    model, obs = case(order, seed)
    names = ["start", *["first_transitions"] * (order - 1), "transitions", "emissions"]
    counts = [np.zeros(getattr(model, name).shape) for name in names]
    for path, weight in joint(model, obs).items():
        for step, symbol in enumerate(obs):
            counts[min(step, order)][path[max(step - order, 0) : step + 1]] += weight
            if symbol >= 0:
                counts[-1][path[step], symbol] += weight
    fitted = model.fit([obs], iterations=1)
    for name, count in zip(names, counts, strict=True):
        totals = count.sum(axis=-1, keepdims=True)
        expected = np.divide(count, totals, out=getattr(model, name).copy(), where=totals > 0)
        close(getattr(fitted, name), expected)
