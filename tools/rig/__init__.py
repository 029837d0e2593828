"""Boards for tests: an emulated Pico, a 32-bit MicroPython and cross tools. See docs/testing.md."""


class Unavailable(Exception):
    """A part of the rig cannot be had on this machine. The message says why, and tests skip with it."""
