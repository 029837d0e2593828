"""Sensirion SHT40, SHT41 and SHT45."""

from dwelt_firmware.drivers import MUST_VARY
from dwelt_firmware.drivers._sensirion import answers, share, word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwelt_firmware.drivers import Bus, Chip, Options, Steps, Values

ADDRESSES = (0x44, 0x45, 0x46)
CHANNELS = ("temperature", "humidity")
BINARY = False
PERIOD_MS = 5000
OPTIONS: "Options" = {}


def identify(bus: "Bus", address: int) -> bool:
    return answers(bus, address, b"\x89")  # the serial number


def measure(chip: "Chip", options: "Options", values: "Values") -> "Steps":
    data = bytearray(6)
    chip.send(b"\x94")  # reset
    yield 2
    while True:
        chip.send(b"\xfd")  # measure once, at high precision
        yield 10
        chip.receive(data)
        values[0] = share(word(data, 0), 175_000) - 45_000
        values[1] = max(0, min(share(word(data, 1), 125_000) - 6000, 100_000))
        yield MUST_VARY
