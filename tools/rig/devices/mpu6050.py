"""InvenSense MPU-6050. The gyroscope and thermometer read 0, and the low-pass filter only sets the rate."""

import struct

from rig.devices.accelerometer import Accelerometer
from rig.devices.device import clamp

SMPLRT_DIV, CONFIG, ACCEL_CONFIG, FIFO_EN = 0x19, 0x1A, 0x1C, 0x23
INT_ENABLE, INT_STATUS, ACCEL_XOUT_H = 0x38, 0x3A, 0x3B
USER_CTRL, PWR_MGMT_1, FIFO_COUNT_H, FIFO_COUNT_L, FIFO_R_W, WHO_AM_I = 0x6A, 0x6B, 0x72, 0x73, 0x74, 0x75


class MPU6050(Accelerometer):
    """An `identity` other than 0x68 makes a lookalike, such as the MPU-6500 (0x70), with half the FIFO."""

    def __init__(self, address: int = 0x68, identity: int = 0x68) -> None:
        self._identity = identity
        self.fifo_size = 1024 if identity == 0x68 else 512
        super().__init__(address)

    def reset(self) -> None:
        super().reset()
        self.registers[PWR_MGMT_1] = 0x40 if self._identity == 0x68 else 0x01  # the MPU-6500 starts awake
        self.registers[WHO_AM_I] = self._identity
        self.fifo = b""

    def rate_hz(self) -> float:
        if self.registers[PWR_MGMT_1] & 0x40:
            return 0
        filtered = 0 < self.registers[CONFIG] & 7 < 7
        return (1000 if filtered else 8000) / (1 + self.registers[SMPLRT_DIV])

    def range_g(self) -> int:
        return 2 << (self.registers[ACCEL_CONFIG] >> 3 & 3)

    def sample(self, milli_g: "list[float]") -> None:
        counts = [clamp(axis * 32.768 / self.range_g(), -32768, 32767) for axis in milli_g]
        data = struct.pack(">3h", *counts)
        self.registers[ACCEL_XOUT_H : ACCEL_XOUT_H + 6] = data
        self._interrupt(0x01)
        if self.registers[USER_CTRL] & 0x40:
            sources = self.registers[FIFO_EN]
            self.fifo += (data if sources & 0x08 else b"") + bytes(2 * bin(sources >> 4).count("1"))
        if len(self.fifo) > self.fifo_size:
            # The oldest bytes go, and as the size is no multiple of 6, the rest is out of step.
            self.fifo = self.fifo[-self.fifo_size :]
            self.overflows += 1
            self._interrupt(0x10)

    def following(self, register: int) -> int:
        return register if register == FIFO_R_W else register + 1 & 0x7F

    def load(self, register: int) -> int:
        if register == FIFO_COUNT_H:  # latches both bytes
            self.registers[FIFO_COUNT_H : FIFO_COUNT_L + 1] = struct.pack(">H", len(self.fifo))
        elif register == FIFO_R_W and self.fifo:  # an empty FIFO repeats its last byte
            self.registers[FIFO_R_W], self.fifo = self.fifo[0], self.fifo[1:]
        value = self.registers[register]
        if register == INT_STATUS:
            self.registers[INT_STATUS] = 0
        return value

    def store(self, register: int, value: int) -> None:
        if register == PWR_MGMT_1 and value & 0x80:
            self.reset()
        elif register == USER_CTRL:
            self.registers[USER_CTRL] = value & 0xF0
            if value & 0x04:
                self.fifo = b""
        elif not (INT_STATUS <= register <= 0x60 or register >= FIFO_COUNT_H):
            self.registers[register] = value

    def _interrupt(self, bit: int) -> None:
        self.registers[INT_STATUS] |= bit & self.registers[INT_ENABLE]
