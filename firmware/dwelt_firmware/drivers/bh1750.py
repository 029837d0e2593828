"""Rohm BH1750."""

from dwelt_firmware.drivers import FRESH, MUST_VARY, Chip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwelt_firmware.drivers import Bus, Options, Steps, Values

ADDRESSES = (0x23, 0x5C)
CHANNELS = ("light",)
BINARY = False
PERIOD_MS = 1000
OPTIONS: "Options" = {}


def identify(bus: "Bus", address: int) -> bool:
    try:
        return _clears(Chip(bus, address), bytearray(2))
    except OSError:
        return False


def measure(chip: Chip, options: "Options", values: "Values") -> "Steps":
    data = bytearray(2)
    was_dark = False
    while True:
        alive = _clears(chip, data)
        chip.send(b"\x20")  # measure once, at high resolution
        yield 180
        chip.receive(data)
        count = data[0] << 8 | data[1]
        # A brown-out during a measurement also reads as 0, so believe in darkness only the second time.
        if count or was_dark:
            values[0] = (count * 2500 + 1) // 3
            yield FRESH if alive else MUST_VARY
        was_dark = not count


def _clears(chip: Chip, data: bytearray) -> bool:
    """Return whether the chip clears its result when told to. It has no other sign of life or identity."""
    chip.send(b"\x01")  # power on
    chip.send(b"\x07")
    chip.send(b"\x01")  # an MCP23017 at this address now points at a register that is not 0
    chip.receive(data)
    return not (data[0] or data[1])
