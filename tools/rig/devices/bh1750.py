"""Rohm BH1750, in its one-time high-resolution mode."""

from rig.devices.device import Device, clamp


class BH1750(Device):
    """Feels `lux`, with no noise. While frozen it ignores every command."""

    def __init__(self, address: int = 0x23) -> None:
        super().__init__(address)
        self.lux = 100.0

    def reset(self) -> None:
        self._powered = False
        self._count = 0
        self._done_us: int | None = None

    def advance(self, now_us: int) -> None:
        self.now_us = now_us
        if self._done_us is not None and now_us >= self._done_us:
            self.reset()  # it powers down after one measurement
            self._count = clamp(self.lux * 1.2, 0, 65535)

    def start(self, reading: bool) -> bool:
        self._unread = [self._count >> 8, self._count & 0xFF]
        return True

    def write(self, data: bytes) -> None:
        if self.frozen:
            return
        if data[0] in (0x00, 0x01):
            self._powered, self._done_us = data[0] == 0x01, None
        elif data[0] == 0x07 and self._powered:
            self._count = 0
        elif data[0] == 0x20:
            self._done_us = self.now_us + 180_000

    def read(self) -> int:
        return self._unread.pop(0) if self._unread else 0xFF
