"""Quantize a model into the integer tables of a `.dwelt` file. See docs/model-file.md."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.cluster.vq import vq

from dwelt.errors import UserError
from dwelt.home.extract import describe_features
from dwelt.home.model import Graph, Model, Tables
from dwelt.modelfile import pack
from dwelt_firmware.home.decoder import JUMP
from dwelt_firmware.home.emissions import MAX_LANES

_FINEST = 6  # costs of 1/64 nat, unless that would not fit a byte
_ROW_BYTES = 16 * 1024  # past this, the rows that matter least give way to the nearest of the rest
_ROWS_A_SENSOR = 16  # but never fewer than this
_MOST_BIAS = 0x3FFF


@dataclass(frozen=True)
class Quantized:
    """All of a model's tables side by side, in units of 2**-shift nats."""

    shift: int
    rows: NDArray[np.uint8]  # stored row, lane
    index: NDArray[np.intp]  # which is stored for each row of the terms
    bias: NDArray[np.float64]


def quantize(model: Model) -> Quantized:
    blocks = [tables for resident in model.residents for tables in (resident.now, resident.ahead) if tables]
    shift, rows, bias = _round(blocks, model.terms.starts)
    if len(bias) > MAX_LANES:
        raise UserError(
            f"The model needs {len(bias)} columns of costs, over the limit of {MAX_LANES}. "
            "Use fewer residents, activities or parts."
        )
    most = max(_ROW_BYTES // len(bias), _ROWS_A_SENSOR * len(model.sensors))
    return Quantized(shift, *_share(rows, model.usage, most), bias)


def whole_graph(graph: Graph, shift: int) -> Graph:
    """The graph with its costs in units of 2**-shift nats."""

    def whole(costs: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.where(np.isfinite(costs), np.rint((costs - costs.min()) * 2**shift).clip(0, JUMP), np.inf)

    return replace(graph, start=whole(graph.start), moves=whole(graph.moves))


def compile_model(model: Model) -> bytes:
    whole = quantize(model)
    index, shift = whole.index, whole.shift
    live = np.maximum.reduceat(index, model.terms.starts[:-1]) > 0
    live[0] = True  # the board needs at least one term
    index = index[np.repeat(live, np.diff(model.terms.starts))]
    tables = {
        "terms": _halves(model.terms.pairs[live]),
        "index": _halves(np.pad(index, (0, len(index) % 2))),
        "rows": whole.rows.tobytes(),
        "bias": _halves(whole.bias),
    }
    residents: list[dict[str, Any]] = []
    lane = 0
    for number, resident in enumerate(model.residents):
        width = _padded(len(resident.now.bias))
        tables[f"states{number}"], tables[f"edges{number}"] = _graph(whole_graph(resident.graph, shift), lane)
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


def _round(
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


def _share(
    rows: NDArray[np.uint8], usage: NDArray[np.float64], most: int
) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    """Store each distinct row once, the zero row first, and at most `most` of them."""
    lanes = rows.shape[1]
    stacked = np.vstack([np.zeros(lanes, np.uint8), rows])
    distinct, index = np.unique(stacked.view(f"V{lanes}").ravel(), return_inverse=True)
    table, index = distinct.view(np.uint8).reshape(-1, lanes), index[1:]
    centred = table - table.mean(axis=1, keepdims=True)
    worth = (1 + np.bincount(index, usage, len(table))) * table.var(axis=1)
    worth[0] = np.inf
    kept = np.sort(np.argsort(-worth, stable=True)[:most])
    numbers = np.empty(len(table), np.intp)
    numbers[kept] = np.arange(len(kept))
    dropped = np.setdiff1d(np.arange(len(table)), kept)
    numbers[dropped] = vq(centred[dropped], centred[kept])[0]
    return table[kept], numbers[index]


def _graph(graph: Graph, first_lane: int) -> tuple[bytes, bytes]:
    source, target = np.nonzero(np.isfinite(graph.moves))
    states = [graph.activity, graph.lane + first_lane, graph.start.clip(0, JUMP)]
    return _halves(np.transpose(states)), _halves(np.transpose([source, target, graph.moves[source, target]]))
