"""What a chip looks like from the bus."""


class Device:
    """A chip. The bus calls `advance` before each transfer, then `start`, then `write` or `read`."""

    def __init__(self, address: int) -> None:
        self.address = address
        self.now_us = 0
        self.frozen = False  # set this, and the chip still answers but measures nothing new
        self.noisy = True  # clear this for exact readings, which in time look frozen
        self._seed = 1
        self.reset()

    def reset(self) -> None:
        """Lose power for a moment."""

    def noise(self, counts: int) -> int:
        """Return a seeded number from `-counts` to `counts`."""
        self._seed = self._seed * 75 % 65537
        return self._seed % (2 * counts + 1) - counts if self.noisy else 0

    def plug_in(self, now_us: int) -> None:
        self.now_us = now_us
        self.reset()

    def advance(self, now_us: int) -> None:
        """Do what the chip does by itself, up to this time."""
        self.now_us = now_us

    def start(self, reading: bool) -> bool:
        """Begin a transfer, and return whether the chip acknowledges its address."""
        return True

    def write(self, data: bytes) -> None:
        """Take all the bytes of one transfer."""

    def read(self) -> int:
        """Give the next byte."""
        return 0xFF


class RegisterDevice(Device):
    """A chip of byte registers: the first byte written points at one, and each access moves on."""

    def reset(self) -> None:
        self.registers = bytearray(256)
        self.pointer = 0

    def write(self, data: bytes) -> None:
        self.point_at(data[0])
        for value in data[1:]:
            self.store(self.pointer, value)
            self.pointer = self.following(self.pointer)

    def read(self) -> int:
        value = self.load(self.pointer)
        self.pointer = self.following(self.pointer)
        return value

    def point_at(self, register: int) -> None:
        self.pointer = register

    def following(self, register: int) -> int:
        return (register + 1) & 0xFF

    def load(self, register: int) -> int:
        return self.registers[register]

    def store(self, register: int, value: int) -> None:
        self.registers[register] = value


def clamp(value: float, low: int, high: int) -> int:
    """Round as a converter does, saturating at both ends."""
    return max(low, min(high, round(value)))
