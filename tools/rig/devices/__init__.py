"""Models of I²C chips and their bus, for CPython, MicroPython and the emulated Pico alike."""
