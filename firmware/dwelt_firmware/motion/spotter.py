"""Choose among the paths that finish a chain, so that each gesture is reported once.

A gesture usually has a short pause on either side, and ordinary movement does not. So a path pays a toll
for movement just before its start, and another for movement just after its end. The best path that can
pay both becomes the candidate, and is reported when nothing that overlaps it can still do better.
"""

from ..memory import whole
from ..modelfile import ModelFile
from .arithmetic import wipe, words
from .chains import ACTIVITY, AGE, RIVAL, SCORE, Chains
from .gesture_features import DIMENSIONS, WIDTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from .stages import Report


class Spotter:
    def __init__(self, model: ModelFile, report: "Report") -> None:
        about = model.about
        self._report = report
        self._chains = Chains(model)
        self._pause = whole(about["pause"], 1, 250, "pause")  # frames
        self._wait = self._pause + 1 + whole(about["wait"], 0, 250, "wait")
        # Movement summed over a pause: up to `calm` is free, and `calm + busy` costs the whole toll.
        self._calm = whole(about["calm"], 0, 1 << 24, "movement")
        self._busy = whole(about["busy"], 1, 1 << 20, "movement")
        self._full_toll = whole(about["toll"], 0, 1 << 20, "toll")
        self._threshold = whole(about["threshold"], 0, 1 << 20, "threshold")
        self._idle = whole(about["idle"], 0, 1 << 16, "cost")  # of a frame with no movement, inside a path
        self._still = whole(about["still"], 1, 1 << 16, "movement")  # from which that is nothing
        self._clear = whole(about["clear"], 1, 1 << 20, "margin")  # the lead that gives 75%
        self._moves = words(self._pause)
        self._endings = words(4 * (self._pause + 1))  # those that await their second toll
        self.reset()

    def reset(self) -> None:
        self._chains.reset()
        wipe(self._moves, 0, len(self._moves))
        wipe(self._endings, 0, len(self._endings))
        self._frame = self._free_from = self._movement = self._toll = 0
        self._score = self._rival = self._activity = self._start = self._end = (
            0  # the candidate, if it scores
        )

    def decode(self, rows: "array[int]", count: int, frames: int) -> None:
        for at in range(0, count * WIDTH, WIDTH):
            self._frame += 1
            move = rows[at + DIMENSIONS]
            idle = self._idle * max(self._still - move, 0) // self._still
            self._chains.step(rows, at, -self._toll, idle, min(self._frame - self._free_from, 4096))
            self._set_toll(move)
            self._consider_ending()
            since = self._frame - self._end
            if not self._score or since < self._wait:
                continue
            if not self._toll or not self._chains.has_path(self._score + self._threshold, since):
                self.finish()

    def finish(self) -> None:
        if self._score:
            lead = self._score - self._rival
            self._report(self._start, self._end, self._activity, 50 + 50 * lead // (lead + self._clear))
            self._free_from = self._end
            self._score = self._rival = 0

    def _set_toll(self, move: int) -> None:
        slot = self._frame % self._pause
        self._movement += move - self._moves[slot]
        self._moves[slot] = move
        excess = min(max(self._movement - self._calm, 0), self._busy)
        self._toll = excess * 256 // self._busy * self._full_toll >> 8

    def _consider_ending(self) -> None:
        """Queue this frame's best ending, and weigh the one whose pause has now been heard."""
        queue, best = self._endings, self._chains.memory
        at = 4 * (self._frame % (self._pause + 1))
        charge = self._toll + self._threshold
        if queue[at + SCORE] > charge:
            end = self._frame - self._pause - 1
            score, rival = queue[at + SCORE] - charge, queue[at + RIVAL] - charge
            self._challenge(end - queue[at + AGE], end, queue[at + ACTIVITY], score, rival)
        queue[at + SCORE] = best[SCORE]
        queue[at + ACTIVITY] = best[ACTIVITY]
        queue[at + AGE] = best[AGE]
        queue[at + RIVAL] = best[RIVAL]

    def _challenge(self, start: int, end: int, activity: int, score: int, rival: int) -> None:
        if start < self._free_from:
            return
        if start >= self._end:
            self.finish()
        if activity != self._activity:
            rival = max(rival, min(score, self._score))
        if score > self._score:
            self._score, self._activity = score, activity
            self._start, self._end = start, end
        self._rival = max(self._rival, rival)
