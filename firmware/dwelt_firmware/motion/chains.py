"""Viterbi over a bank of left-to-right chains, each scored against a background model.

A path may enter a chain at any frame. Its score is how much better the chain explains its frames than the
background does, in 32nds of a nat. It carries its age, so no back-pointers are kept.

A shape is a state's Student-t density: nine means, nine precisions and a 16-bit cost, in 20 bytes. The
`curve` table turns a weighted squared distance into the rest of the cost.
"""

from ..memory import halves, whole
from ..modelfile import ModelFile, require
from ..native import const, micropython, ptr8, ptr16, ptr32, uint
from .arithmetic import wipe, words

SHAPE_BYTES = const(20)
CURVE_POINTS = const(1024)
CURVE_SHIFT = const(14)
MAX_STATES = const(4096)
NONE = const(-0x1000000)  # the score of no path

# What `step` leaves in `Chains.memory`, about the best path that has just reached the end of a chain.
SCORE = const(0)
ACTIVITY = const(1)
AGE = const(2)
RIVAL = const(3)  # the best such score for another activity

_BACKGROUND = const(4)  # how many shapes come before those of the chains
_SKIP = const(5)  # the cost of passing over a state
_FLOOR = const(6)  # paths that score less are dropped
_CELLS = const(7)  # where the cells start: a score and an age for each state. Age 0 means no path.
_CHAINS = const(8)  # for each chain: states, least age at its end, most age, activity


class Chains:
    def __init__(self, model: ModelFile) -> None:
        about = model.about
        table = halves(model, "chains", 4)
        for at in range(0, len(table), 4):
            require(table[at] > 0 and table[at + 3] < len(about["activities"]), "chain")
            require(table[at + 2] < 4096, "chain")
        states = whole(sum(table[at] for at in range(0, len(table), 4)), 1, MAX_STATES, "number of states")
        background = whole(about["background"], 1, 64, "background")
        require(model.length("shapes") == (background + states) * SHAPE_BYTES, "shapes")
        require(model.length("curve") == 2 * CURVE_POINTS, "curve")
        self._shapes = model.read("shapes")
        self._curve = model.read("curve")
        skip = whole(about["skip"], 0, 65535, "cost")
        floor = -whole(about["beam"], 0, 1 << 20, "beam")
        cells = _CHAINS + len(table)
        self.memory = words(cells + 2 * states, (0, 0, 0, 0, background, skip, floor, cells) + tuple(table))

    def reset(self) -> None:
        wipe(self.memory, self.memory[_CELLS], len(self.memory))

    def step(self, rows: object, at: int, entry: int, fee: int, oldest: int) -> None:
        """Take the row at word `at`. Paths start at `entry`, pay `fee`, and do not outlive `oldest`."""
        _step(0, 0, self.memory, self._shapes, self._curve, rows, at, entry, fee, oldest)

    def has_path(self, score: int, age: int) -> int:
        """Whether some unfinished path is both better and older than this."""
        return _has_path(self.memory, len(self.memory), score, age)


@micropython.viper
def _background(shapes: object, count: int, curve: object, rows: object, at: int) -> int:
    """The least cost of a row under the first `count` shapes."""
    shape = ptr8(shapes)
    row = ptr32(rows)
    least = 0 - NONE
    for _ in range(count):
        distance = 0
        for i in range(9):
            gap = row[at + i] - shape[i]
            distance += gap * gap * shape[9 + i]
        distance >>= CURVE_SHIFT
        if distance >= CURVE_POINTS:
            distance = CURVE_POINTS - 1
        cost = ptr16(curve)[distance] + ptr16(shape)[9]
        if cost < least:
            least = cost
        shape = ptr8(uint(shape) + SHAPE_BYTES)
    return least


@micropython.viper
def _step(
    total: int,
    gap: int,
    memory: object,
    shapes: object,
    curve: object,
    rows: object,
    at: int,
    entry: int,
    fee: int,
    oldest: int,
) -> int:
    # `total` and `gap` are scratch: only the first two names get registers.
    m = ptr32(memory)
    costs = ptr16(curve)
    row = ptr32(uint(ptr32(rows)) + 4 * at)
    f0 = row[0]
    f1 = row[1]
    f2 = row[2]
    f3 = row[3]
    f4 = row[4]
    f5 = row[5]
    f6 = row[6]
    f7 = row[7]
    f8 = row[8]
    background = int(_background(shapes, m[_BACKGROUND], curve, rows, at)) - fee
    shape = ptr8(uint(ptr8(shapes)) + SHAPE_BYTES * m[_BACKGROUND])
    cell = ptr32(uint(m) + 4 * m[_CELLS])
    skip = m[_SKIP]
    floor = m[_FLOOR]
    m[SCORE] = NONE
    m[RIVAL] = NONE
    chain = _CHAINS
    while chain < m[_CELLS]:
        limit = m[chain + 2]
        if limit > oldest:
            limit = oldest
        # The paths that were one and two states back, before this frame.
        near = entry
        near_age = 0
        far = NONE
        far_age = 0
        score = NONE
        age = 0
        left = m[chain]
        while left:
            left -= 1
            score = far - skip
            age = far_age
            if near > score:
                score = near
                age = near_age
            if near_age:
                far = near
                far_age = near_age
            else:
                far = NONE
            near = NONE
            near_age = cell[1]
            if near_age >= limit:
                near_age = 0
            if near_age:
                near = cell[0]
                if near > score:
                    score = near
                    age = near_age
            if score < floor:
                age = 0
            else:
                gap = f0 - shape[0]
                total = gap * gap * shape[9]
                gap = f1 - shape[1]
                total += gap * gap * shape[10]
                gap = f2 - shape[2]
                total += gap * gap * shape[11]
                gap = f3 - shape[3]
                total += gap * gap * shape[12]
                gap = f4 - shape[4]
                total += gap * gap * shape[13]
                gap = f5 - shape[5]
                total += gap * gap * shape[14]
                gap = f6 - shape[6]
                total += gap * gap * shape[15]
                gap = f7 - shape[7]
                total += gap * gap * shape[16]
                gap = f8 - shape[8]
                total += gap * gap * shape[17]
                total >>= CURVE_SHIFT
                if total >= CURVE_POINTS:
                    total = CURVE_POINTS - 1
                score += background - costs[total] - ptr16(shape)[9]
                cell[0] = score
                age += 1
            cell[1] = age
            cell = ptr32(uint(cell) + 8)
            shape = ptr8(uint(shape) + SHAPE_BYTES)
        if age and age >= m[chain + 1]:
            same = m[chain + 3] == m[ACTIVITY]
            if score > m[SCORE]:
                if not same:
                    m[RIVAL] = m[SCORE]
                m[SCORE] = score
                m[ACTIVITY] = m[chain + 3]
                m[AGE] = age
            elif score > m[RIVAL] and not same:
                m[RIVAL] = score
        chain += 4
    return 0


@micropython.viper
def _has_path(memory: object, end: int, score: int, age: int) -> int:
    m = ptr32(memory)
    at = m[_CELLS]
    while at < end:
        if m[at + 1] > age and m[at] > score:
            return 1
        at += 2
    return 0
