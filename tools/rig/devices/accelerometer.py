"""What the accelerometer models share: a sample clock, and the motion that they feel."""

from rig.devices.device import RegisterDevice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_MOST_KEPT = 1100  # more samples than any FIFO holds


class Accelerometer(RegisterDevice):
    """Feels `acceleration`, in milli-g, unless it is given motion to `play`. It has no noise at first."""

    def __init__(self, address: int) -> None:
        super().__init__(address)
        self.noisy = False
        self.acceleration: Sequence[float] = (0, 0, 1000)
        self.clock_error = 0.0  # 0.01 makes the chip sample 1% too fast
        self.overflows = 0  # samples that met a full FIFO
        self.unplayed: list[Sequence[float]] = []

    def reset(self) -> None:
        super().reset()
        self._phase = 0.0  # the part of a sample interval that has passed

    def play(self, samples: "Iterable[Sequence[float]]") -> None:
        """Feel one of `samples` at each sample that the chip takes from now, and then keep the last."""
        self.unplayed.extend(samples)

    def advance(self, now_us: int) -> None:
        self._phase += (now_us - self.now_us) * self.rate_hz() * (1 + self.clock_error) / 1e6
        self.now_us = now_us
        due = int(self._phase + 1e-9)
        self._phase -= due
        if self.frozen:
            return
        for _ in range(min(due, len(self.unplayed) + _MOST_KEPT)):
            if self.unplayed:
                self.acceleration = self.unplayed.pop(0)
            self.sample([axis + self.noise(3) for axis in self.acceleration])

    def rate_hz(self) -> float:
        """Return the sample rate that the registers set, which is 0 while the chip sleeps."""
        raise NotImplementedError

    def sample(self, milli_g: "list[float]") -> None:
        """Put one sample in the output registers and the FIFO."""
        raise NotImplementedError
