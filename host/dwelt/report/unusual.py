"""Tell an unusual day by how long its activities took, beside the days around it."""

import numpy as np
from numpy.typing import NDArray

from dwelt.durations import MINUTE
from dwelt.labelling.descriptions import IDLE
from dwelt.names import key
from dwelt.report.page import length

FEWEST_DAYS = 5
_NEAREST = 28
_LEAST_MARGIN = 30 * MINUTE
_HABIT_DAYS = 6  # an activity found on every one of at least so many other days is a habit


def oddities(
    activities: list[str], totals: NDArray[np.int64], whole: NDArray[np.bool_], day: int
) -> list[str]:
    """`totals` is ms by day and activity. Only `whole` days are judged, and only by other whole days."""
    others = np.flatnonzero(whole & (np.arange(len(whole)) != day))
    others = others[np.argsort(np.abs(others - day), stable=True)[:_NEAREST]]
    if not whole[day] or len(others) < FEWEST_DAYS - 1:
        return []
    told = []
    for name, total, usual in zip(activities, totals[day], totals[others].T, strict=True):
        if key(name) == IDLE:
            continue
        low, middle, high = np.quantile(usual, [0.1, 0.5, 0.9])
        margin = max(_LEAST_MARGIN, 0.75 * (high - low), 0.3 * middle)
        if not total and usual.all() and len(usual) >= _HABIT_DAYS:
            told.append(f"No {name}, which there is on other days")
        elif not low - margin <= total <= high + margin:
            way, normal = "More" if total > high else "Less", length(middle) if middle else "none"
            told.append(f"{way} {name} than usual: {length(total) if total else 'none'}, against {normal}")
    return told
