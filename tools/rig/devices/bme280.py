"""Bosch BME280 and BMP280 in forced mode. Counts come from inverting the datasheet's float formulas."""

import struct

from rig.devices.device import RegisterDevice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

# T1 to T3 and P1 to P9 of the worked example in the BMP280's datasheet, then typical H1 to H6
TRIM = (27504, 26435, -1000, 36477, -10685, 3024, 2855, 140, -7, 15500, -14600, 6000, 75, 362, 0, 313, 50, 30)
CHIP_ID, RESET, CTRL_HUM, CTRL_MEAS, DATA = 0xD0, 0xE0, 0xF2, 0xF4, 0xF7
_SKIPPED = 0x80000


class BME280(RegisterDevice):
    """Feels `temperature` (°C), `pressure` (hPa) and `humidity` (%RH), unless `counts` gives them raw."""

    def __init__(self, address: int = 0x76, identity: int = 0x60, trim: "Sequence[int]" = TRIM) -> None:
        self._identity = identity  # 0x58 makes a BMP280
        self._trim = trim
        super().__init__(address)
        self.temperature, self.pressure, self.humidity = 21.0, 1000.0, 45.0
        self.counts: tuple[int, int, int] | None = None

    def reset(self) -> None:
        super().reset()
        self.registers[CHIP_ID] = self._identity
        self.registers[0x88:0xA0] = struct.pack("<HhhHhhhhhhhh", *self._trim[:12])
        if self._identity == 0x60:
            self.registers[0xA1], h2, h3, h4, h5, h6 = self._trim[12:]
            nibbles = h5 << 4 & 0xF0 | h4 & 0x0F
            self.registers[0xE1:0xE8] = struct.pack("<hBbBbb", h2, h3, h4 >> 4, nibbles, h5 >> 4, h6)
        self._show(_SKIPPED, _SKIPPED, _SKIPPED >> 4)
        self._done_us: int | None = None

    def write(self, data: bytes) -> None:
        """Writes are pairs of a register and a value."""
        self.pointer = data[0]
        for at in range(0, len(data) - 1, 2):
            register, value = data[at : at + 2]
            if register == RESET and value == 0xB6:
                self.reset()
            elif register in (CTRL_HUM, CTRL_MEAS, CTRL_MEAS + 1):
                self.registers[register] = value
            if register == CTRL_MEAS and value & 3 in (1, 2):
                self._done_us = self.now_us + 9300  # the longest, without oversampling

    def advance(self, now_us: int) -> None:
        self.now_us = now_us
        if self._done_us is None or now_us < self._done_us:
            return
        self._done_us = None
        self.registers[CTRL_MEAS] &= 0xFC
        if not self.frozen:
            t, p, h = self.counts or self._convert()
            self._show(
                t + self.noise(8) if self.registers[CTRL_MEAS] & 0xE0 else _SKIPPED,
                p + self.noise(8) if self.registers[CTRL_MEAS] & 0x1C else _SKIPPED,
                h if self.registers[CTRL_HUM] & 0x07 else _SKIPPED >> 4,
            )

    def _show(self, t: int, p: int, h: int) -> None:
        self.registers[DATA : DATA + 8] = struct.pack(">HBHBH", p >> 4, p << 4 & 255, t >> 4, t << 4 & 255, h)

    def _convert(self) -> "tuple[int, int, int]":
        t = _invert(self._fine, self.temperature * 5120, 20)
        fine = self._fine(t)
        p = _invert(lambda count: -self._pascals(count, fine), -100 * self.pressure, 20)
        return t, p, _invert(lambda count: self._percent(count, fine), self.humidity, 16)

    def _fine(self, count: int) -> float:
        t1, t2, t3 = self._trim[:3]
        return (count / 16384 - t1 / 1024) * t2 + (count / 131072 - t1 / 8192) ** 2 * t3

    def _pascals(self, count: int, fine: float) -> float:
        p1, p2, p3, p4, p5, p6, p7, p8, p9 = self._trim[3:12]
        v = fine / 2 - 64000
        offset = (v * v * p6 / 32768 + v * p5 * 2) / 4 + p4 * 65536
        gain = (1 + (p3 * v * v / 524288 + p2 * v) / 524288 / 32768) * p1
        p = (1048576 - count - offset / 4096) * 6250 / gain
        return p + (p9 * p * p / 2147483648 + p * p8 / 32768 + p7) / 16

    def _percent(self, count: int, fine: float) -> float:
        h1, h2, h3, h4, h5, h6 = self._trim[12:]
        v = fine - 76800
        gain = h2 / 65536 * (1 + h6 / 67108864 * v * (1 + h3 / 67108864 * v))
        h = (count - h4 * 64 - h5 / 16384 * v) * gain
        return h * (1 - h1 * h / 524288)


def _invert(rising: "Callable[[int], float]", target: float, bits: int) -> int:
    count = 0
    for bit in range(bits - 1, -1, -1):
        if rising(count | 1 << bit) <= target:
            count |= 1 << bit
    return count
