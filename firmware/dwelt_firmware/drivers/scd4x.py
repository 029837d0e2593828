"""Sensirion SCD40 and SCD41, which measure every five seconds by their own clock."""

from dwelt_firmware.drivers import BAD_DATA, FROZEN, MUST_VARY, expect
from dwelt_firmware.drivers._sensirion import answers, share, word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwelt_firmware.drivers import Bus, Chip, Options, Steps, Values

ADDRESSES = (0x62,)
CHANNELS = ("co2", "temperature", "humidity")
BINARY = False
PERIOD_MS = 5000
OPTIONS: "Options" = {}

_IS_READY = b"\xe4\xb8"


def identify(bus: "Bus", address: int) -> bool:
    return answers(bus, address, _IS_READY)  # unlike the serial number, this works while it measures


def measure(chip: "Chip", options: "Options", values: "Values") -> "Steps":
    status, data = bytearray(3), bytearray(9)
    yield 1000  # it may just have been powered
    chip.send(b"\x3f\x86")  # stop, in case only the board was reset
    yield 500
    chip.send(b"\x21\xb1")  # start
    waits = 0
    while True:
        yield 1
        chip.send(_IS_READY)
        yield 1
        chip.receive(status)
        if not word(status, 0) & 0x7FF:
            waits += 1
            expect(waits <= 16, FROZEN)  # a brown-out, too, leaves it idle
            yield 500
            continue
        waits = 0
        chip.send(b"\xec\x05")
        yield 1
        chip.receive(data)
        values[0] = 1000 * word(data, 0)
        values[1] = share(word(data, 1), 175_000) - 45_000
        values[2] = share(word(data, 2), 100_000)
        expect(values[0], BAD_DATA)  # no air is free of CO₂
        yield MUST_VARY
