"""Activity recognition on a microcontroller: the host side."""

import sys

from dwelt import viper

sys.modules["dwelt_firmware.native"] = viper
