"""Get by with few labels, and gather more. See docs/labelling.md."""
