"""dwelt's firmware. It runs on MicroPython, and unchanged on the host."""
