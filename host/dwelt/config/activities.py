"""`[activities.NAME]`: an activity, described in plain terms."""

from dwelt.config.base import Section


class Activity(Section):
    pass
