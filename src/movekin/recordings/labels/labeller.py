"""Which intervals of a labels file belong to each segment of a recording, and whether they lie within it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from movekin.errors import InputError
from movekin.io.formats import naming
from movekin.notes import counted
from movekin.recordings.block import Account, Block, Segment, Timetable
from movekin.recordings.clock.repair import DAY, HOUR
from movekin.recordings.labels.file import LabelFile
from movekin.recordings.labels.label_map import Renaming
from movekin.recordings.labels.sets import LabelledSet
from movekin.recordings.labels.times import Doubt, LabelTimes, Timebase, label_times
from movekin.recordings.labels.video_starts import times_from_video
from movekin.vocabulary.read_options import ReadOptions
from movekin.vocabulary.spelling import key_of


class Labeller:
    """`aliases` are the recording's other names. It is `alone` if its person has no other."""

    def __init__(
        self, file: LabelFile, rename: Renaming, options: ReadOptions, aliases: Sequence[str], alone: bool
    ) -> None:
        self.file, self.rename, self.options, self.aliases, self.alone = file, rename, options, aliases, alone
        self.segments: dict[Segment, tuple[LabelFile, LabelTimes, Timetable]] = {}
        self.counts: Counter[str] = Counter()

    def timetable(self, block: Block, tick: float, of_day: bool = False) -> Timetable:
        """`tick` is the unit of the recording's time column in seconds; `of_day`, whether it is h:mm:ss."""
        if block.segment not in self.segments:
            labels = self._labels_of(block.segment)
            times, timetable = LabelTimes(np.zeros((0, 2))), Timetable.constant("")
            with naming(labels.path):
                if labels.intervals:
                    base = Timebase(block.clock, block.time.min(), tick, block.sensors[0].rate, of_day)
                    read = label_times if labels.intervals[0].video_start is None else times_from_video
                    times = read(labels, base, self.options)
                    self._refuse_if_shared(block, labels, times)
                    timetable = _timetable(labels, times.times, self.rename)
            self.segments[block.segment] = labels, times, timetable
        return self.segments[block.segment][2]

    def sets(self, segment: Segment, account: Account) -> list[LabelledSet]:
        """The intervals with repetitions that lie in this recording, in order of time."""
        labels, read, _ = self.segments[segment]
        spans = np.clip(read.times, account.first, account.last).tolist()
        return sorted(
            LabelledSet(start, end, name, row.repetitions, labels.path, row.line)
            for row, (start, end) in zip(labels.intervals, spans, strict=True)
            if row.repetitions and row.activity and start < end and (name := self.rename(row.activity))
        )

    def misses(self, accounts: Mapping[Segment, Account]) -> Iterator[tuple[bool, str]]:
        """What is amiss once all is read, and whether it is an error rather than a warning."""
        for segment, (labels, read, _) in self.segments.items():
            account, times = accounts[segment], read.times
            say = account.clock.say
            name = f"recording {segment.recording}" + f" of {segment.person}" * (
                segment.person != segment.recording
            )
            name += f", which runs from {say(account.first)} to {say(account.last)}"
            outside = np.flatnonzero((times[:, 1] <= account.first) | (times[:, 0] >= account.last))
            if doubt := _unsettled(labels, read, account):
                yield True, f"{labels.path} does not settle its times on the {name}: {doubt}"
            elif len(outside) and not self._shared(segment, labels):
                row, (start, end) = labels.intervals[outside[0]], times[outside[0]]
                hint = (
                    " (see --video-start)" if labels.from_video else " (see --timezone)" * account.clock.dated
                )
                text = (
                    f"{labels.path} has {counted(len(outside), 'label')} outside the {name}. The first is in "
                    f"line {row.line}, from {' to '.join(row.times[read.span])}, read as {say(start)} to "
                    f"{say(end)}. Put them on the recording's clock{hint}, or remove them."
                )
                yield True, text
            elif len(outside) == len(times):
                yield False, f"{labels.path} has no label for {name}."

    def _labels_of(self, segment: Segment) -> LabelFile:
        self.counts[segment.person] += 1
        names = [segment.recording, *([segment.take] if segment.take else self.aliases)]
        labels = self.file.of(segment.person, names)
        return labels.observed_as(names) if segment.take or self._shared(segment, labels) else labels

    def _shared(self, segment: Segment, labels: LabelFile) -> bool:
        """Whether some of these labels may be meant for another recording of the person."""
        several = not self.alone or self.counts[segment.person] > 1
        return several and not all(row.recording for row in labels.intervals)

    def _refuse_if_shared(self, block: Block, labels: LabelFile, times: LabelTimes) -> None:
        """Only dates tell a person's recordings apart."""
        segment, dated = block.segment, block.clock.dated
        if self._shared(segment, labels) and (Doubt.DAY in times.doubt or not dated):
            raise InputError(
                f"does not say which recording of {segment.person} its labels are for. Add a "
                f"{'date column, or a ' * dated}recording column, with names such as "
                f"{segment.take or segment.recording!r}."
            )


def _unsettled(labels: LabelFile, read: LabelTimes, account: Account) -> str | None:
    """Why the recording's length leaves room for another reading of the times, or asks for one."""
    again = np.flatnonzero(read.times[:, 0] + DAY < account.last)
    if Doubt.DAY in read.doubt and len(again):
        row = labels.intervals[again[0]]
        return (
            f"{row.times[read.span][0]}, in line {row.line}, comes on more than one day. Add a date column."
        )
    if not read.doubt:
        return None
    inside = read.times[(read.times[:, 1] > account.first) & (read.times[:, 0] < account.last)]
    # Every zone but UTC's own is an hour or more from it.
    if (
        Doubt.ZONE in read.doubt
        and len(inside)
        and (inside[:, 1].min() - HOUR > account.first or inside[:, 0].max() + HOUR < account.last)
    ):
        return (
            "one is in UTC, and the other may be in local time. Say where it was recorded, as in --timezone "
            "Europe/London, or give --timezone UTC."
        )
    last = int(read.times[:, 1].argmax())
    row, origin = labels.intervals[last], np.broadcast_to(read.origins, len(read.times))[last]
    end = read.times[last, 1] - origin
    said = f"{row.times[read.span][1]}, in line {row.line},"
    room = 2 * (account.last - origin)  # labels may outlast a recording, but hardly by its own length
    if Doubt.SECONDS in read.doubt and 60 * end <= room:
        return f"{said} may be minutes and seconds, or hours and minutes. Write h:mm:ss."
    if Doubt.MINUTES in read.doubt and end / 60 <= room < end:
        return f"{said} was read as {end / 60:g} minutes. If seconds are meant, write 0:00:20 for 20 s."
    return None


def _timetable(labels: LabelFile, times: np.ndarray, rename: Renaming) -> Timetable:
    """Refuses intervals that give one moment two activities; joins those that agree and touch."""
    edges, names, reach, last = [-np.inf], [rename("")], -np.inf, labels.intervals[0]
    for index in np.lexsort(times.T[::-1]):
        (start, end), row = times[index], labels.intervals[index]
        name = rename(row.activity)
        if start == end or not row.activity:
            continue
        if start > reach + 1e-6:
            edges += [start, end]
            names += [name, names[0]]
        elif key_of(name) == key_of(names[-2]):
            edges[-1] = max(reach, end)
        elif start < reach - 1e-6:
            raise InputError(
                f"calls the same time {last.activity!r} in line {last.line} and {row.activity!r} in line "
                f"{row.line}. End one before the other starts, or tell them apart in a date or recording "
                "column."
            )
        else:
            edges.append(end)
            names.insert(-1, name)
        if end > reach:
            reach, last = end, row
    return Timetable(np.array(edges), np.array(names, object))
