"""ST LIS3DH, with its bypass, FIFO and stream modes, and without its filters and interrupts."""

import struct

from rig.devices.accelerometer import Accelerometer
from rig.devices.device import clamp

WHO_AM_I, CTRL_REG1, CTRL_REG4, CTRL_REG5, STATUS_REG = 0x0F, 0x20, 0x23, 0x24, 0x27
OUT_X_L, OUT_Z_H, FIFO_CTRL_REG, FIFO_SRC_REG = 0x28, 0x2D, 0x2E, 0x2F
_BYPASS, _FIFO = 0, 1
_DEPTH = 32


class LIS3DH(Accelerometer):
    def __init__(self, address: int = 0x18) -> None:
        super().__init__(address)

    def reset(self) -> None:
        super().reset()
        self.registers[WHO_AM_I] = 0x33
        self.registers[CTRL_REG1] = 0x07
        self.fifo: list[bytes] = []
        self._incrementing = False
        self._filled = False  # FIFO mode stops once it is full, until bypass mode is chosen

    def rate_hz(self) -> float:
        fastest = 5376 if self.registers[CTRL_REG1] & 0x08 else 1344
        return (0, 1, 10, 25, 50, 100, 200, 400, 1600, fastest)[min(self.registers[CTRL_REG1] >> 4, 9)]

    def range_g(self) -> int:
        return 2 << (self.registers[CTRL_REG4] >> 4 & 3)

    def sample(self, milli_g: "list[float]") -> None:
        bits = 8 if self.registers[CTRL_REG1] & 0x08 else 12 if self.registers[CTRL_REG4] & 0x08 else 10
        step = {2: 1, 4: 2, 8: 4, 16: 12}[self.range_g()] << 12 - bits  # milli-g for one digit
        limit = 1 << bits - 1
        data = struct.pack("<3h", *[clamp(axis / step, -limit, limit - 1) << 16 - bits for axis in milli_g])
        self.registers[OUT_X_L : OUT_Z_H + 1] = data
        self.registers[STATUS_REG] = 0xFF if self.registers[STATUS_REG] else 0x0F
        if self._mode() == _BYPASS:
            return
        self.overflows += self._filled or len(self.fifo) == _DEPTH
        if not self._filled:
            self.fifo = self.fifo[1 - _DEPTH :]
            self.fifo.append(data)
            self._filled = self._mode() == _FIFO and len(self.fifo) == _DEPTH

    def point_at(self, register: int) -> None:
        self.pointer, self._incrementing = register & 0x7F, register >= 0x80

    def following(self, register: int) -> int:
        if not self._incrementing:
            return register
        return OUT_X_L if register == OUT_Z_H and self._mode() != _BYPASS else register + 1 & 0x7F

    def load(self, register: int) -> int:
        count = len(self.fifo)
        if register == FIFO_SRC_REG:
            watermark = count > self.registers[FIFO_CTRL_REG] & 0x1F
            return watermark << 7 | (count == _DEPTH) << 6 | (count == 0) << 5 | min(count, _DEPTH - 1)
        if register == OUT_Z_H:
            self.registers[STATUS_REG] = 0
        if count and OUT_X_L <= register <= OUT_Z_H:
            return (self.fifo.pop(0) if register == OUT_Z_H else self.fifo[0])[register - OUT_X_L]
        return self.registers[register]

    def store(self, register: int, value: int) -> None:
        if register != WHO_AM_I and not STATUS_REG <= register <= OUT_Z_H:
            self.registers[register] = value & 0x7F if register == CTRL_REG5 else value  # BOOT clears itself
        if self._mode() == _BYPASS:
            self.fifo, self._filled = [], False

    def _mode(self) -> int:
        return self.registers[FIFO_CTRL_REG] >> 6 if self.registers[CTRL_REG5] & 0x40 else _BYPASS
