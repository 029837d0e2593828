"""Serve one board. One thread does all the deciding, and sleeps until there is something to decide."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event

from dwelt.serve import entities
from dwelt.serve.broker import Broker, Heard, News
from dwelt.serve.couriers import Courier, keep_beating
from dwelt.serve.feed import Feed
from dwelt.serve.keeper import Keeper
from dwelt.serve.ledger import Ledger
from dwelt.serve.panel import Panel
from dwelt.serve.recording import Recording
from dwelt.serve.settings import Settings
from dwelt.serve.state import Store
from dwelt.serve.web import web_channels

BROKER = "the broker"
_NOTE_S = 30
_STUCK_S = 600


class Home:
    def __init__(self, settings: Settings, stop: Event) -> None:
        self._settings, self._stop = settings, stop
        self._inbox: SimpleQueue[News | None] = SimpleQueue()
        store = self._store = Store(settings.folder / "state.json")
        recording = self._recording = Recording(settings.folder / "events.csv", settings.zone)
        channels, mqtt = web_channels(settings), settings.serve.mqtt
        self._ledger = Ledger(settings, store, [*channels, *[BROKER] * bool(mqtt)])
        self._keeper = Keeper(settings, store, recording, self._ledger, partial(self._inbox.put, None))
        self._mqtt: tuple[Broker, Feed, Panel] | None = None
        if mqtt:
            broker = Broker(settings, mqtt, store.state.client, self._inbox.put)
            feed = Feed(settings, mqtt, broker, store, recording)
            self._mqtt = broker, feed, Panel(settings, mqtt, broker, store, feed, self._keeper, self._ledger)
            channels[BROKER] = lambda alert: broker.deliver(*entities.event(alert, broker.topic))
        self._couriers = [Courier(settings.serve.name, *each, store, stop) for each in channels.items()]
        self._noted = self._turned = time.monotonic()

    def errands(self) -> list[Callable[[], None]]:
        """What must run beside `run`, each in a thread that need not be waited for."""
        errands: list[Callable[[], None]] = [courier.run for courier in self._couriers]
        if self._settings.secrets.heartbeat_url:
            errands.append(partial(keep_beating, self._settings, self._is_well, self._stop))
        return errands

    def run(self) -> None:
        try:
            if self._mqtt:
                self._mqtt[0].open()
            wait = 0.0
            while not self._stop.is_set():
                news = self._news(wait)
                wait = self._turn_with_broker(*self._mqtt, news) if self._mqtt else self._turn_alone()
                self._turned = time.monotonic()
                if self._turned - self._noted > min(_NOTE_S, self._settings.patience / 4):
                    self._note()
            self._note()
        finally:
            self._keeper.close()
            if self._mqtt:
                self._mqtt[0].close()

    def wake(self) -> None:
        """Have every thread see that it is time to stop."""
        self._inbox.put(None)
        with self._store.changed:
            self._store.changed.notify_all()

    def _news(self, wait: float) -> list[News]:
        taken = []
        with suppress(Empty):
            taken.append(self._inbox.get(timeout=wait))
            taken += [self._inbox.get() for _ in range(self._inbox.qsize())]
        return list(filter(None, taken))

    def _turn_alone(self) -> float:
        wait = self._keeper.poll({}, deque(), lambda: None)
        self._recording.flush()
        return wait

    def _turn_with_broker(self, broker: Broker, feed: Feed, panel: Panel, taken: list[News]) -> float:
        for news in taken:
            panel.take(news)
        feed.poll()
        wait = self._keeper.poll(feed.states, feed.changes, panel.show)
        self._recording.flush()
        for each in taken:
            if isinstance(each, Heard):
                each.acknowledge()
        if feed.silent is not None:
            self._ledger.set("home_assistant_silent", feed.silent, "It is down, or the broker is.")
        panel.show()
        return wait

    def _note(self) -> None:
        """Leave word of how far we got, in case we are killed."""
        self._noted = time.monotonic()
        with self._store.changing() as state:
            state.heard = self._keeper.heard
            if self._mqtt and self._mqtt[1].current:
                state.streamed = time.time()

    def _is_well(self) -> bool:
        """The heartbeat stops if we hang, or cannot send an alert, since nothing else could tell of that."""
        times = [self._turned, *filter(None, (courier.failing_since for courier in self._couriers))]
        return time.monotonic() - min(times) < _STUCK_S
