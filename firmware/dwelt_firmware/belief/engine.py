"""A hand-built model at work. It looks to a tracker as the engine of a home with one resident does."""

from ..home.decoder import MAX_STATES, prepare
from ..home.engine import MAX_LAG
from ..memory import Plan, halves, whole
from ..modelfile import ModelError, ModelFile, require
from .path import Path
from .smoother import Smoother
from .symbols import Symbols


class Layout:
    """Checks a model and plans its memory, for answers that settle after `lag` steps."""

    def __init__(self, model: ModelFile, lag: "int | None" = None) -> None:
        about = model.about
        try:
            self.lag = lag = whole(about["lag_steps"] if lag is None else lag, 0, MAX_LAG, "lag")
            self.step_ms = whole(about["step_ms"], 20, 3600000, "step")
            (resident,) = about["residents"]
            states = halves(model, "states0", 3)
            for state in range(whole(len(states) // 3, 1, MAX_STATES, "number of states")):
                require(states[3 * state] < len(resident["activities"]), "state")
            self.plan = Plan()
            self.symbols = Symbols(self.plan, model, lag)
            method = Path if about["method"] == "viterbi" else Smoother
            self.method: Path | Smoother = method(self.plan, model, states, self.symbols, lag)
        except (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError):
            raise ModelError("is not a valid model (bad description)")


class Engine:
    """The memory of a running model. Drive it with `symbols.listen` and the method's `step`."""

    def __init__(self, model: ModelFile, lag: "int | None" = None) -> None:
        layout = Layout(model, lag)
        self.lag, self.step_ms, self.symbols = layout.lag, layout.step_ms, layout.symbols
        self.method = method = layout.method
        self.decoders = [(method, method)]
        self.memory = layout.plan.make()
        #: All that a step needs, in one attribute, since a board is slow to fetch each.
        self.parts = self.memory, self.symbols.at, self.symbols.ended, method.step, method.at
        if isinstance(method, Path):
            prepare(self.memory, method.decoder.at)

    def sees(self, ago: int) -> bool:
        """Whether any sensor had a value `ago` steps back."""
        return self.memory[self.symbols.past + ago] != self.symbols.blank

    def confidence(self, resident: int) -> int:
        return self.method.percent(self.memory)
