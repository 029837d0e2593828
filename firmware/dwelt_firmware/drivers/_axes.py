"""What the accelerometers share."""

from dwelt_firmware.drivers import BAD_OPTION, FROZEN, expect, signed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwelt_firmware.drivers import Options, Values

_RANGES = (2, 4, 8, 16)


def range_code(options: "Options") -> int:
    """Return the two bits that select the option `range_g`."""
    expect(options["range_g"] in _RANGES, BAD_OPTION)
    return _RANGES.index(options["range_g"])


def convert(data: bytearray, high: int, full_scale: int, values: "Values") -> None:
    """Turn three words, whose byte number `high` is the high one, into milli-g."""
    bits = 0
    for axis in range(3):
        count = signed(data[2 * axis + high] << 8 | data[2 * axis + 1 - high])
        values[axis] = (count * full_scale + 0x4000) >> 15
        bits |= count
    expect(bits, FROZEN)  # it has measured nothing since its reset
