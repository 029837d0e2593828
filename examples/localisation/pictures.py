"""Draw where the robot is thought to be, and how wrong that is."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from world import World

import dwelt
from dwelt.markov.arrays import Floats, Ints


def draw_belief(world: World, model: dwelt.HMM, symbols: Ints, cells: Ints, path: Path) -> None:
    """Filtering and smoothing at three steps of one walk, and the likeliest path beside the true one."""
    figure = Figure(figsize=(13, 7.2), layout="constrained")
    grid = figure.subplots(3, 3)
    for row, (name, beliefs) in enumerate(
        {"Filtered": model.filter(symbols), "Smoothed": model.smooth(symbols)}.items()
    ):
        for axes, step in zip(grid[row], (0, 4, len(symbols) // 2), strict=True):
            image = _draw_map(axes, world, beliefs[step], f"{name}, step {step + 1}")
            axes.plot(*world.cells[cells[step], ::-1], "o", color="red", fillstyle="none", markersize=12)
    figure.colorbar(image, ax=grid[:2], label="probability (the robot is in the red ring)")
    for axes, (name, walk) in zip(
        grid[2],
        {
            "True path": cells,
            "Viterbi path": model.viterbi(symbols)[1],
            "Likeliest filtered cells": model.filter(symbols).argmax(axis=1),
        }.items(),
        strict=True,
    ):
        _draw_map(axes, world, np.zeros(model.states), name)
        axes.plot(*world.cells[walk].T[::-1], ".-", color="red")
    figure.savefig(path, dpi=90)


def _draw_map(axes: Axes, world: World, belief: Floats, title: str) -> AxesImage:
    picture = np.full(world.shape, np.nan)
    picture[tuple(world.cells.T)] = belief
    axes.set(title=title, xticks=[], yticks=[])
    return axes.imshow(picture, colormaps["Blues"].with_extremes(bad="dimgrey"), PowerNorm(0.5, 0, 1))


def draw_errors(distances: dict[float, dict[str, Floats]], path: Path) -> None:
    """`distances` has, for each ε and method, the mean distance at each step."""
    figure = Figure(figsize=(11, 4), layout="constrained")
    overall, by_step = figure.subplots(1, 2, sharey=True)
    for method in distances[0]:
        overall.plot(
            list(distances), [each[method].mean() for each in distances.values()], "o-", label=method
        )
    overall.set(title="Whole walk", xlabel="ε, the chance that a sensor is wrong")
    overall.set(ylabel="mean distance from the robot, in cells")
    for error, methods in list(distances.items())[::2]:
        filtered = methods["filtering"]
        by_step.plot(np.arange(len(filtered)) + 1, filtered, label=f"ε = {error:g}")
    by_step.set(title="Filtering, step by step", xlabel="step", ylim=(0, None))
    overall.legend()
    by_step.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    figure.savefig(path, dpi=90)
