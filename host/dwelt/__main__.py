"""`python -m dwelt`."""

from dwelt.cli import main

main()
