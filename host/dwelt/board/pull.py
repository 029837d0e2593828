"""Fetch a board's log, and merge it into files on this computer."""

import base64
import csv
import io
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from dwelt.board.link import Link
from dwelt.board.recorder import HEADER, check_ours, keep_order, value_cell
from dwelt.errors import UserError
from dwelt.feedback import counted, log, say
from dwelt.files import save
from dwelt.names import cell
from dwelt.zones import find_zone
from dwelt_firmware.log import FORMAT

Batch = dict[str, Any]
Row = tuple[str, ...]
_SPAN = ["start", "end", "activity"]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def fetch(link: Link) -> list[Batch]:
    """Every whole batch, oldest first. The board goes on sampling meanwhile."""
    segments = link.ask("log")["segments"]
    batches = []
    for segment in counted(segments, len(segments), "Log segments fetched"):
        content = b""
        while piece := base64.b64decode(link.ask("log", segment=segment, offset=len(content))["data"]):
            content += piece
        batches += parse(content)
    return batches


def parse(segment: bytes) -> list[Batch]:
    """A full flash can leave half a line at the end, and the board then writes that batch again."""
    batches = []
    for line in segment.split(b"\n")[:-1]:
        text, _, checksum = line.rpartition(b" ")
        if checksum != b"%08x" % zlib.crc32(text):
            log.warning(
                "One batch of the log is damaged, and was left out. Pull again, in case it was the cable."
            )
            continue
        batches.append(json.loads(text))
        if batches[-1]["format"] > FORMAT:
            raise UserError("The log was written by a newer dwelt. Upgrade this one.")
    return batches


@dataclass(frozen=True)
class Entry:
    boot: str
    uptime: int
    utc: int | None  # None if the clock was never set in that boot
    key: str
    value: Any
    carried: bool = False  # it began in a part of the log that has been deleted


def entries(batches: list[Batch]) -> Iterator[Entry]:
    """Every change, in order. When a boot ends, or batches are missing, nothing is known any more."""
    batches = list({(batch["boot"], batch["batch"]): batch for batch in batches}.values())
    latest: dict[str, int] = {}
    for boot, group in groupby(batches, itemgetter("boot")):
        run = list(group)
        # A batch from before the clock was set takes its time from the next that has one.
        booted, boot_times = None, []
        for batch in reversed(run):
            booted = booted if batch["utc"] is None else batch["utc"] - batch["to"]
            boot_times.append(booted)
        known: dict[str, Any] = {}
        for batch, after, booted in zip(run, [*run[1:], None], reversed(boot_times), strict=True):
            changes = [
                (batch["from"], key, value, True)
                for key, value in batch.get("held", {}).items()
                if key not in known
            ]
            uptime, rows = batch["from"], batch["rows"]
            for wait, key, value in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
                uptime += wait
                changes.append((uptime, batch["keys"][key], value, False))
            known |= {key: value for _, key, value, _ in changes}
            if batch is not batches[-1] and (not after or after["batch"] != batch["batch"] + 1):
                changes += [
                    (batch["to"], key, None, False) for key, value in known.items() if value is not None
                ]
                known = {}
            for uptime, key, value, carried in changes:
                utc = None if booted is None else booted + uptime
                if utc is not None:
                    utc = latest[key] = keep_order(latest.get(key, utc), utc)
                yield Entry(boot, uptime, utc, key, value, carried)


def store(batches: list[Batch], timezone: str, output: Path, decisions: Path | None, labels: Path) -> None:
    """Add readings to `output`, settled answers to `decisions`, and what buttons labelled to `labels`."""
    zone, changes = find_zone(timezone), list(entries(batches))

    def text(utc: int) -> str:
        return (_EPOCH + timedelta(milliseconds=utc)).astimezone(zone).isoformat(timespec="milliseconds")

    last = max((_moment(output, row) for row in _read(output, HEADER)), default=_EPOCH)
    dated, undated = [], []
    for entry in (entry for entry in changes if entry.key[0] in "#="):
        thousandths = entry.key[0] == "#" and entry.value is not None
        reading = cell(entry.key[1:]), value_cell(f"{entry.value / 1000:.3f}" if thousandths else entry.value)
        if entry.utc is None:
            undated.append((entry.boot, f"{entry.uptime / 1000:.3f}", *reading))
        elif not entry.carried or _EPOCH + timedelta(milliseconds=entry.utc) > last:
            dated.append((text(entry.utc), *reading))
    say(f"Added {_merge(output, HEADER, dated, outdated=_unheard(batches, dated))} events to {output}.")
    if undated:
        aside = output.with_name(f"{output.stem}-undated.csv")
        if added := _merge(aside, ["boot", "seconds", "sensor", "value"], undated, timed=False):
            log.warning(
                f"{added} events are from between power cuts, when the board had no clock. See {aside}."
            )
    for path, kind, header in (decisions, "@", [*_SPAN, "resident"]), (labels, "%", _SPAN):
        spans = [
            (text(a), text(b), cell(name), cell(who))[: len(header)]
            for a, b, name, who in _spans(changes, kind)
        ]
        if path and (spans or kind == "@"):
            # A span whose start has dropped out of the log is still the same span.
            known = {row[1:] for row in _read(path, header)}
            fresh = [span for span in spans if span[1:] not in known]
            say(f"Added {_merge(path, header, fresh)} activities to {path}.")


def _unheard(batches: list[Batch], dated: Sequence[Row]) -> Callable[[Row], bool]:
    """A test for the rows in which `record` called a sensor missing only because it had stopped listening."""
    covered = [(each["utc"] - each["to"] + each["from"], each["utc"]) for each in batches if each["utc"]]
    logged, sensors = set(dated), {row[1] for row in dated}

    def test(row: Row) -> bool:
        if row[2:] != ("",) or row[1] not in sensors or row in logged:
            return False
        moment = datetime.fromisoformat(row[0]).timestamp() * 1000
        return any(start < moment < end for start, end in covered)

    return test


def _spans(changes: list[Entry], kind: str) -> Iterator[tuple[int, int, str, str]]:
    """The start, end, activity and resident of each spell that has ended."""
    going_on: dict[str, tuple[int, Any]] = {}
    for entry in changes:
        if entry.key[0] == kind and entry.utc is not None:
            start, activity = going_on.get(entry.key, (0, None))
            if activity and start < entry.utc:
                yield start, entry.utc, activity, entry.key[1:]
            going_on[entry.key] = entry.utc, entry.value


def _read(path: Path, header: list[str]) -> list[Row]:
    try:
        text = check_ours(path, header).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    return [tuple(row) for row in csv.reader(io.StringIO(text, newline="")) if row][1:]


def _moment(path: Path, row: Row) -> datetime:
    try:
        moment = datetime.fromisoformat(row[0])
    except ValueError:
        moment = datetime.min
    if not moment.tzinfo:
        raise UserError(f"{path} has times that no board wrote, such as {row[0]}. Choose another name.")
    return moment


def _merge(
    path: Path,
    header: list[str],
    rows: Sequence[Row],
    *,
    timed: bool = True,
    outdated: Callable[[Row], bool] = lambda _: False,
) -> int:
    """Add the rows that the file lacks, and return how many those were."""
    merged = [row for row in _read(path, header) if not outdated(row)]
    had, count = Counter(merged), len(merged)
    for row in rows:
        had[row] -= 1
        if had[row] < 0:
            merged.append(row)
    if timed:
        merged.sort(key=lambda row: _moment(path, row))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *merged])
    save(path, text.getvalue().encode())
    return len(merged) - count
