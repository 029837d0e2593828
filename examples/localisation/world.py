"""A robot that wanders a grid, and senses only whether there is a wall on each side of it."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

import dwelt

MAP = Path(__file__).with_name("map.txt")
SENSORS = ["north", "south", "east", "west"]  # the bits of a symbol, highest first
BITS = np.array([8, 4, 2, 1])
_MOVES = [(-1, 0), (1, 0), (0, 1), (0, -1)]
_WAITS = 0.1  # how often the robot stays where it is


class World:
    """A map in which `.` is a free cell. Anything else is a wall, and so is the edge."""

    def __init__(self, text: str) -> None:
        lines = text.splitlines()
        cells = [(row, column) for row, line in enumerate(lines) for column, c in enumerate(line) if c == "."]
        if not cells:
            raise ValueError("the map has no free cell: mark each with a dot")
        numbers = {cell: number for number, cell in enumerate(cells)}
        self.shape = len(lines), max(map(len, lines))
        self.cells = np.array(cells)
        self.names = [f"r{row}c{column}" for row, column in cells]
        #: For each cell and sensor, the cell that way, or -1 for a wall.
        self.neighbours = np.array(
            [
                [numbers.get((row + down, column + right), -1) for down, right in _MOVES]
                for row, column in cells
            ]
        )

    def model(self, error: float) -> dwelt.HMM:
        """The robot starts anywhere, moves at random, and each sensor is wrong with probability `error`."""
        count = len(self.cells)
        moves = np.zeros((count, count))
        for cell, around in enumerate(self.neighbours):
            free = around[around >= 0]
            moves[cell, free] = (1 - _WAITS) / max(len(free), 1)
            moves[cell, cell] = _WAITS if len(free) else 1
        wrong = ((self.neighbours < 0)[:, None] != readings(np.arange(16))).sum(axis=2)
        return dwelt.HMM(np.full(count, 1 / count), moves, error**wrong * (1 - error) ** (4 - wrong))

    def distance(self, cells: ArrayLike, others: ArrayLike) -> NDArray[np.int64]:
        """Rows plus columns between each pair of cells."""
        return np.abs(self.cells[np.asarray(cells)] - self.cells[np.asarray(others)]).sum(axis=-1)


def readings(symbols: ArrayLike) -> NDArray[np.bool_]:
    """What each sensor says, as [step, sensor]."""
    return np.asarray(symbols)[:, None] & BITS > 0
