"""Incremental Viterbi over a graph of states with integer costs (negative log probabilities).

A move that the graph lacks costs `JUMP`. So no state is ever out of reach, and since each step
measures from the best state, no cost exceeds `JUMP` plus one step's emission, however long it runs.

The result is exact, though little of the graph is visited:

- In a small graph, every state's best source is itself or the last step's best state, unless some
  rival's cost is under a slack that is worked out on loading.
- In a large one, a source that costs more than a jump is passed over.
- Once the emissions and the costs both stand still, a step is the same as the last one.

A decoder may look ahead. It then runs `delay` steps late, and adds to each step's emissions a second
set, taken from the features as they are `delay` steps later.
"""

from ..memory import Plan, whole
from ..modelfile import require
from ..native import const, micropython, ptr16, ptr32, uint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

JUMP = const(0x3FFF)
MAX_STATES = const(1024)
_MAX_SMALL = const(32)
_NEVER = const(0x3FFFFFFF)

_STATES = const(0)
_TABLE = const(1)  # a record for each state
_LEAST = const(2)  # the best state's cost, which is taken off all of them in the next step
_SUMS = const(3)
_AHEAD = const(4)  # how far the second set of sums lies beyond the first, in bytes
_DELAY = const(5)
_LINE = const(6)  # the first set of sums for each of the last `delay` steps
_TAP = const(7)
_STIRRED = const(8)  # steps until the emissions stand still
_STEADY = const(9)
_WARMING = const(10)  # steps until the first can be decoded, plus one
_MATRIX = const(11)  # in a small graph, a move from each state to each; else 0
_EDGES = const(12)  # in a large one, `target << 16 | cost` in order of source
_RIVALS = const(13)
_JUMP = const(14)
_LAG = const(15)
_POOL = const(16)  # `lag + 1` rows of back-pointers
_ROW = const(17)  # the newest of them, in bytes from the first
_RING = const(18)  # which row belongs to each of the last `lag` steps
_SLOT = const(19)
_SHIFT = const(20)
_PATH = const(21)  # the state on the best path now, a step ago, and so on to the lag

# A state's record.
_COST = const(0)
_STAY = const(1)  # small: the cost of its self-loop; large: where its edges end
_LANE = const(2)
_ACTIVITY = const(3)
_ARRIVE = const(4)  # the least cost of getting there in this step
_STATE = const(5)

# A move from the best state to another, in 16-bit numbers.
_PRICE = const(0)
_SLACK = const(1)  # unless the other is this far behind, a move of its own may be the best way somewhere
_SAFE = const(2)  # and unless it is this far, that or staying may be
_MOVE = const(4)


class Decoder:
    """Lays out a graph. `states` is (activity, place of its sum, start cost) and `edges` is
    (source, target, cost) in order of source, both flat. A cost of 1 is 2**-shift nats.
    """

    def __init__(
        self,
        plan: Plan,
        states: "Sequence[int]",
        edges: "Sequence[int]",
        sums: int,
        shift: int,
        lag: int,
        delay: int = 0,
        ahead: int = 0,
    ) -> None:
        count = whole(len(states) // 3, 1, MAX_STATES, "number of states")
        small = count <= _MAX_SMALL
        scale = 2 if delay else 1  # as two sets of emissions are added
        jump = JUMP * scale
        table = []
        for i in range(0, len(states), 3):
            start = min(states[i + 2], JUMP) * scale
            table += [start, jump if small else 0, states[i + 1], states[i], 0]
        moves = [jump, 0] * (count * count) if small else []
        source = 0
        for i in range(0, len(edges), 3):
            require(source <= edges[i] < count and edges[i + 1] < count, "edge")
            source, target, cost = edges[i], edges[i + 1], min(edges[i + 2], JUMP) * scale
            if small:
                moves[2 * (source * count + target)] = cost
                if source == target:
                    table[_STATE * source + _STAY] = cost
            else:
                moves.append(target << 16 | cost)
                table[_STATE * source + _STAY] = len(moves)
        for i in range(_STAY + _STATE, 0 if small else len(table), _STATE):
            table[i] = max(table[i], table[i - _STATE])
        self.lag, self.delay = lag, delay
        self.at = plan.reserve(_PATH + lag + 1)
        self.path = self.at + _PATH
        self.table = plan.put(table)
        header = [count, self.table, 0, sums, 2 * ahead, delay, plan.reserve(delay * count), 0, 0, 0]
        header += [delay + 1, plan.put(moves) if small else 0, 0 if small else plan.put(moves)]
        header += [
            plan.reserve(count if small else 0),
            jump,
            lag,
            plan.reserve((lag + 1) * count + 1 >> 1),
            0,
        ]
        plan.put(header + [plan.reserve(lag), 0, shift + scale - 1], self.at)

    def activity(self, memory: "Sequence[int]", ago: int) -> int:
        """The activity on the best path, `ago` steps before the last one decoded."""
        return memory[self.table + _STATE * memory[self.path + ago] + _ACTIVITY]


@micropython.viper
def prepare(memory: object, at: int) -> int:
    """Work out, for each best state and rival, how far behind the rival can be and still win an edge."""
    m = ptr32(memory)
    count = m[at + _STATES]
    moves = ptr16(uint(m) + uint(m[at + _MATRIX] << 2))
    row = count * _MOVE
    best = 0
    while m[at + _MATRIX] and best < count:
        rival = 0
        while rival < count:
            slack = 0
            target = 0
            while target < row:
                gain = moves[best * row + target] - moves[rival * row + target]
                if gain > slack and target != rival * _MOVE:
                    slack = gain
                target += _MOVE
            move = best * row + rival * _MOVE
            gain = moves[move + _PRICE] - moves[rival * row + rival * _MOVE] + 1
            moves[move + _SLACK] = slack
            moves[move + _SAFE] = gain if gain > slack else slack
            rival += 1
        best += 1
    return 0


@micropython.viper
def decode(memory: object, at: int, steps: int, moved: int) -> int:
    """Decode a step. `moved` says whether the sums did.

    Returns 0 if, until they move again, further steps would change nothing and may be left out.
    `steps` counts this one and any that were left out.
    """
    base = uint(ptr32(memory))
    h = ptr32(base + uint(at << 2))
    count = h[_STATES]
    lag = h[_LAG]
    pool = base + uint(h[_POOL] << 2)
    ring = ptr32(base + uint(h[_RING] << 2))
    slot = h[_SLOT]
    row = h[_ROW]
    if steps > lag:
        steps = lag
    while steps > 1:
        slot = slot + 1 if slot + 1 < lag else 0
        ring[slot] = row
        steps -= 1

    if moved:
        h[_STIRRED] = h[_DELAY] + 1
    if h[_STIRRED] or not h[_STEADY]:
        if h[_STIRRED]:
            h[_STIRRED] -= 1
        row += count << 1
        if row > lag * count << 1:
            row = 0
        h[_ROW] = row
        back = ptr16(pool + uint(row))
        table = ptr32(base + uint(h[_TABLE] << 2))
        end = uint(table) + uint(count * (_STATE << 2))
        best = h[_PATH]
        least = h[_LEAST]
        some = 0  # the bits that are set in some state's change of cost
        every = -1  # and in every state's: if the two end up equal, the costs have not moved apart

        # What it costs to arrive in each state. Viper is quickest at counting down to 0.
        state = ptr32(end)
        j = count
        if h[_WARMING]:
            h[_WARMING] -= 1
            some = -1
            every = 0
            while j:
                j -= 1
                table[j * _STATE + _ARRIVE] = table[j * _STATE + _COST]
                back[j] = j
        elif h[_MATRIX]:
            matrix = base + uint(h[_MATRIX] << 2)
            move = ptr16(matrix + uint((best + 1) * count * (_MOVE << 1)))
            rivals = ptr32(base + uint(h[_RIVALS] << 2))
            found = 0
            while j:
                j -= 1
                state = ptr32(uint(state) - uint(_STATE << 2))
                move = ptr16(uint(move) - uint(_MOVE << 1))
                state[_ARRIVE] = move[_PRICE]
                back[j] = best
                if state[_COST] - least < move[_SAFE]:
                    cost = state[_COST] - least
                    if cost < move[_SLACK]:
                        rivals[found] = j
                        found += 1
                    if cost + state[_STAY] <= move[_PRICE]:
                        state[_ARRIVE] = cost + state[_STAY]
                        back[j] = j
            while found:
                found -= 1
                source = rivals[found]
                cost = table[source * _STATE + _COST] - least
                move = ptr16(matrix + uint((source + 1) * count * (_MOVE << 1)))
                state = ptr32(end)
                j = count
                while j:
                    j -= 1
                    state = ptr32(uint(state) - uint(_STATE << 2))
                    move = ptr16(uint(move) - uint(_MOVE << 1))
                    if cost + move[_PRICE] < state[_ARRIVE]:
                        state[_ARRIVE] = cost + move[_PRICE]
                        back[j] = source
        else:
            jump = h[_JUMP]
            while j:
                j -= 1
                state = ptr32(uint(state) - uint(_STATE << 2))
                state[_ARRIVE] = jump
                back[j] = best
            edges = base + uint(h[_EDGES] << 2)
            first = 0
            source = 0
            while source < count:
                cost = state[_COST] - least
                if cost < jump:
                    move = ptr16(edges + uint(first << 2))
                    j = state[_STAY] - first
                    while j:
                        j -= 1
                        target = ptr32(uint(table) + uint(move[1] * (_STATE << 2)))
                        if cost + move[0] < target[_ARRIVE]:
                            target[_ARRIVE] = cost + move[0]
                            back[move[1]] = source
                        move = ptr16(uint(move) + uint(4))
                first = state[_STAY]
                state = ptr32(uint(state) + uint(_STATE << 2))
                source += 1

        # Add the emissions, and find the best state.
        sums = ptr16(base + uint(h[_SUMS] << 2))
        if h[_DELAY]:
            line = ptr32(base + uint(h[_LINE] + h[_TAP] * count << 2))
            h[_TAP] = h[_TAP] + 1 if h[_TAP] + 1 < h[_DELAY] else 0
            state = table
            j = count
            while j:
                j -= 1
                state[_ARRIVE] += line[0]
                line[0] = sums[state[_LANE]]
                state = ptr32(uint(state) + uint(_STATE << 2))
                line = ptr32(uint(line) + uint(4))
            if h[_WARMING]:
                return 1
            sums = ptr16(uint(sums) + uint(h[_AHEAD]))
        least = _NEVER
        state = ptr32(end)
        j = count
        while j:
            j -= 1
            state = ptr32(uint(state) - uint(_STATE << 2))
            cost = sums[state[_LANE]] + state[_ARRIVE]
            drift = cost - state[_COST]
            some |= drift
            every &= drift
            state[_COST] = cost
            if cost <= least:
                least = cost
                best = j
        h[_STEADY] = 1 if some == every and best == h[_PATH] else 0
        h[_LEAST] = least
        h[_PATH] = best

    busy = h[_STIRRED] | 1 - h[_STEADY]
    if lag:
        slot = slot + 1 if slot + 1 < lag else 0
        ring[slot] = row
        h[_SLOT] = slot
        best = h[_PATH]
        j = 0
        while j < lag:
            source = ptr16(pool + uint(ring[slot]))[best]
            busy |= source ^ best
            best = source
            j += 1
            h[_PATH + j] = best
            slot = (slot if slot else lag) - 1
    return busy


@micropython.viper
def confidence(memory: object, at: int) -> int:
    """The softmax of the costs, summed over the states of the best one's activity, in percent."""
    m = ptr32(memory)
    table = m[at + _TABLE]
    activity = m[table + _STATE * m[at + _PATH] + _ACTIVITY]
    mine = 0
    total = 0
    state = table + _STATE * m[at + _STATES]
    while state > table:
        state -= _STATE
        # exp(-x) is 2**(-x / ln 2). A parabola gives the fraction's power of two within 0.3%.
        power = m[state + _COST] - m[at + _LEAST]
        power = power * 369 >> m[at + _SHIFT]
        if power < 12 << 8:
            fraction = power & 0xFF
            odds = 4096 - (fraction * (2751 - (703 * fraction >> 8)) >> 8) >> (power >> 8)
            total += odds
            if m[state + _ACTIVITY] == activity:
                mine += odds
    return (200 * mine + total) // (2 * total)
