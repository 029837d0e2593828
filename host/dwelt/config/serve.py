"""`[serve]`: what `dwelt serve` attaches to and talks to."""

from dwelt.config.base import Section


class Serve(Section):
    pass
