"""Texas Instruments INA219, uncalibrated: its current and power registers read 0."""

from rig.devices.device import Device, clamp

CONFIGURATION, SHUNT_VOLTAGE, BUS_VOLTAGE, POWER = range(4)
_READY = 0x02


class INA219(Device):
    """Feels `volts` on the bus and `shunt_millivolts`, with no noise. While frozen it never converts."""

    def __init__(self, address: int = 0x40) -> None:
        super().__init__(address)
        self.volts, self.shunt_millivolts = 12.0, 0.0

    def reset(self) -> None:
        self.words = [0] * 6
        self._pointer = 0
        self._done_us: int | None = None
        self._configure(0x399F)

    def advance(self, now_us: int) -> None:
        self.now_us = now_us
        if self._done_us is None or now_us < self._done_us or self.frozen:
            return
        configuration = self.words[CONFIGURATION]
        limit = 4000 << (configuration >> 11 & 3)
        self.words[SHUNT_VOLTAGE] = clamp(self.shunt_millivolts * 100, -limit, limit) & 0xFFFF
        limit = 8000 if configuration & 0x2000 else 4000
        self.words[BUS_VOLTAGE] = clamp(self.volts * 250, 0, limit) << 3 | _READY
        if not configuration & 4:  # triggered, not continuous
            self._done_us = None

    def start(self, reading: bool) -> bool:
        self._shift = 0
        return True

    def write(self, data: bytes) -> None:
        self._pointer = data[0] & 7
        if len(data) == 3 and self._pointer == CONFIGURATION:
            if data[1] & 0x80:
                self.reset()
            else:
                self._configure(data[1] << 8 | data[2])

    def read(self) -> int:
        if self._pointer == POWER:
            self.words[BUS_VOLTAGE] &= ~_READY
        self._shift ^= 8
        return self.words[self._pointer] >> self._shift & 0xFF if self._pointer < len(self.words) else 0

    def _configure(self, word: int) -> None:
        self.words[CONFIGURATION] = word
        self.words[BUS_VOLTAGE] &= ~_READY
        samples = sum(1 << (mode & 7) if mode & 8 else 1 for mode in (word >> 7 & 15, word >> 3 & 15))
        self._done_us = self.now_us + 586 * samples if word & 3 else None  # 586 µs at worst
