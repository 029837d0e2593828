"""Quantize a model into the integer tables of a `.dwelt` file. See docs/model-file.md."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dwelt.errors import UserError
from dwelt.home.extract import describe_features
from dwelt.home.model import Graph, Model, Tables
from dwelt.modelfile import pack
from dwelt_firmware.home.decoder import JUMP

_FINEST = 6  # costs of 1/64 nat, unless that would not fit a byte
_ROW_BYTES = 40 * 1024  # past this, the rows that matter least are dropped
_FEWEST_ROWS = 600
_MOST_BIAS = 0x3FFF


def compile_model(model: Model) -> bytes:
    blocks = [tables for resident in model.residents for tables in (resident.now, resident.ahead) if tables]
    shift, rows, bias = _quantize(blocks, model.terms.starts)
    rows, index = _share(rows, model.usage)
    live = np.maximum.reduceat(index, model.terms.starts[:-1]) > 0
    live[0] = True  # the board needs at least one term
    index = index[np.repeat(live, np.diff(model.terms.starts))]
    tables = {
        "terms": _halves(model.terms.pairs[live]),
        "index": _halves(np.pad(index, (0, len(index) % 2))),
        "rows": rows.tobytes(),
        "bias": _halves(bias),
    }
    residents: list[dict[str, Any]] = []
    lane = 0
    for number, resident in enumerate(model.residents):
        width = _padded(len(resident.now.bias))
        tables[f"states{number}"], tables[f"edges{number}"] = _graph(resident.graph, lane, shift)
        ahead = {"look_ahead": resident.look_ahead, "ahead_lanes": width if resident.ahead else 0}
        residents.append(
            {"name": resident.name, "activities": resident.activities, **ahead, **resident.notes}
        )
        lane += width * (2 if resident.ahead else 1)
    about = {"input": "events", "kind": model.kind, "step_ms": model.step_ms, "lag_steps": model.lag_steps}
    return pack(
        {**about, **describe_features(model.sensors), "cost_shift": shift, "residents": residents}, tables
    )


def _padded(lanes: int) -> int:
    return lanes + -lanes % 4


def _halves(numbers: ArrayLike) -> bytes:
    return np.asarray(numbers).astype("<u2").tobytes()


def _quantize(
    blocks: list[Tables], starts: NDArray[np.intp]
) -> tuple[int, NDArray[np.uint8], NDArray[np.float64]]:
    """The finest unit in which every row fits a byte and every possible sum 16 bits."""

    def from_least(costs: NDArray[np.float32]) -> NDArray[np.float64]:
        padding = [(0, 0)] * (costs.ndim - 1) + [(0, -costs.shape[-1] % 4)]
        return np.pad(costs - costs.min(axis=-1, keepdims=True), padding).astype(float)

    rows = np.hstack([from_least(block.rows) for block in blocks])
    bias = np.hstack([from_least(block.bias) for block in blocks])
    for shift in range(_FINEST, -1, -1):
        whole_rows, whole_bias = np.rint(rows * 2**shift), np.rint(bias * 2**shift).clip(0, _MOST_BIAS)
        worst = whole_bias + np.maximum.reduceat(whole_rows, starts[:-1]).sum(axis=0)
        if whole_rows.max() <= 0xFF and worst.max() <= 0xFFFF:
            return shift, whole_rows.astype(np.uint8), whole_bias
    raise UserError("The model's costs are too far apart for the board's integers.")


def _share(rows: NDArray[np.uint8], usage: NDArray[np.float64]) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    """Store each distinct row once, the zero row first, and no more of them than fit."""
    lanes = rows.shape[1]
    stacked = np.vstack([np.zeros(lanes, np.uint8), rows])
    distinct, index = np.unique(stacked.view(f"V{lanes}").ravel(), return_inverse=True)
    table, index = distinct.view(np.uint8).reshape(-1, lanes), index[1:]
    worth = (1 + np.bincount(index, usage, len(table))) * table.var(axis=1)
    worth[0] = np.inf
    kept = np.sort(np.argsort(-worth, stable=True)[: max(_ROW_BYTES // lanes, _FEWEST_ROWS)])
    numbers = np.zeros(len(table), np.intp)
    numbers[kept] = np.arange(len(kept))
    return table[kept], numbers[index]


def _graph(graph: Graph, first_lane: int, shift: int) -> tuple[bytes, bytes]:
    def whole(costs: NDArray[np.float64], least: float) -> NDArray[np.float64]:
        return np.rint((costs - least) * 2**shift).clip(0, JUMP)

    source, target = np.nonzero(np.isfinite(graph.moves))
    states = [graph.activity, graph.lane + first_lane, whole(graph.start, graph.start.min())]
    edges = [source, target, whole(graph.moves[source, target], graph.moves.min())]
    return _halves(np.transpose(states)), _halves(np.transpose(edges))
