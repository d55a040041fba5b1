"""Recordings as the page's timeline and label editor take them (see page/timeline/recording.js).

Times are whole milliseconds on the recording's clock, or rows.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from movekin.outcomes.reserved import MISSING, RESERVED
from movekin.outcomes.timeline import Timeline
from movekin.recordings.clock.clock import Clock, Scale
from movekin.recordings.labels.file import OTHER
from movekin.report.charts import Json
from movekin.report.colours import AXES, GREYS, PALETTE
from movekin.report.spans import TOUCHING, Spans
from movekin.vocabulary.sensor import Kind
from movekin.vocabulary.spelling import NOTHING
from movekin.windowing.bouts import Bouts
from movekin.windowing.trace import Trace
from movekin.workflows.report_signal import most_doubtful

if TYPE_CHECKING:
    from movekin.workflows.inspecting.preview import Preview

MOST_TIMELINES = 100
MOST_SPANS = 250_000  # bouts and labels in all of them together: about 1 MB
MOST_UNLEARNT = 12  # lanes for labels that the model does not know
LEVELS = 400  # between a signal's usual extremes: two to a pixel
EDITING = (
    "Drag over the lanes or the axis to zoom, and double-click to go back. To label, drag over the signal "
    "and choose or name a class. Drag a label's edge to move it. Give the saved file to teach or train with "
    "--labels."
)


class Shown(NamedTuple):
    title: str
    content: Json  # unpacked only when it is chosen


@dataclass(frozen=True)
class Timelines:
    settings: Json
    recordings: list[Shown]
    recognised: bool  # whether there are bouts


def fitting(recordings: Sequence["Timeline | Preview"]) -> int:
    """How many of the first fit a page, with every bout and label. One always does."""
    sizes = [
        len(_labels(each)) + (len(each.spans.start) if isinstance(each, Timeline) else 0)
        for each in recordings[:MOST_TIMELINES]
    ]
    return max(1, int(np.sum(np.cumsum(sizes) <= MOST_SPANS)))


def titles(recordings: Sequence["Timeline | Preview"]) -> list[str]:
    people = Counter(each.person for each in recordings)
    return [
        each.person
        if people[each.person] == 1 and each.recording == each.person
        else f"{each.person}, {each.recording}"
        for each in recordings
    ]


def timelines(
    recordings: Sequence["Timeline | Preview"], colours: dict[str, str], window: float | None
) -> Timelines:
    """`window` is the length that a label needs in order to be learnt from, in seconds."""
    settings = {
        "recordings": [_about(each) for each in recordings],
        "classes": [name for name in colours if name not in GREYS or name == OTHER],
        "colours": list(colours.items()),
        "palette": PALETTE,
        "reserved": sorted({*RESERVED, *NOTHING}),
        "window": 1000 * (window or 0),
    }
    contents = [_content(each, colours) for each in recordings]
    shown = [Shown(*pair) for pair in zip(titles(recordings), contents, strict=True)]
    return Timelines(settings, shown, isinstance(recordings[0], Timeline))


def signal_text(recordings: Sequence["Timeline | Preview"]) -> str:
    """What the caption must say of the signal."""
    traces = [trace for each in recordings for trace in each.traces]
    return " Where the signal is a pale band, only its range was kept." * any(
        len(each.start) for each in traces
    )


def clock_changes(recording: "Timeline | Preview") -> np.ndarray:
    """The recording's start, and each time that its offset from UTC changes, which is on a quarter hour."""
    times = np.unique(np.append(recording.start, recording.last) // 900) * 900
    times[0] = recording.first
    return times[np.diff(recording.clock.offset(times), prepend=np.inf) != 0]


def _labels(recording: "Timeline | Preview") -> Bouts:
    return Bouts.labelled(recording.labels, recording.first, recording.last)


def _about(recording: "Timeline | Preview") -> Json:
    clock, labels = recording.clock, _labels(recording)
    start, end = _ticks(labels.start, clock), _ticks(labels.end, clock)
    first, last = _ticks(np.array([recording.first, recording.last]), clock).tolist()
    changes = clock_changes(recording) if clock.scale == Scale.UTC else np.zeros(0)
    return {
        "person": recording.person,
        "recording": recording.recording,
        "scale": str(clock.scale),
        "offsets": _ticks(np.column_stack([changes, clock.offset(changes)]), clock),
        "first": first,
        "last": max(last, first + 1),
        "labels": _spans(Spans(start[end > start], end[end > start], labels.activity[end > start])),
    }


def _content(recording: "Timeline | Preview", colours: dict[str, str]) -> Json:
    clock, traces = recording.clock, [_trace(trace, recording.clock) for trace in recording.traces]
    if not isinstance(recording, Timeline):
        lanes = _lanes(recording, (), colours)
        return {"bouts": {"edges": [], "codes": []}, "doubtful": [], "lanes": lanes, "traces": traces}
    bouts = recording.spans
    gaps = np.flatnonzero((bouts.start[1:] - bouts.end[:-1] > TOUCHING) & clock.timed)
    spans = Spans(
        _ticks(np.append(bouts.start, bouts.end[gaps]), clock),
        _ticks(np.append(bouts.end, bouts.start[gaps + 1]), clock),
        np.append(bouts.activity, np.full(len(gaps), MISSING, object)),
    )
    return {
        "bouts": _spans(spans)
        | {"confidence": np.pad(bouts.confidence, (0, len(gaps))).astype(float).round(2)}
        | _repetitions(recording),
        "doubtful": most_doubtful(recording),
        "lanes": _lanes(recording, spans.name, colours),
        "traces": traces,
    }


def _repetitions(timeline: Timeline) -> Json:
    if not (counted := timeline.repetitions):
        return {}
    return {"counts": counted.count, "repetitions": _differences(_ticks(counted.time, timeline.clock))}


def _lanes(recording: "Timeline | Preview", recognised: Iterable[str], colours: dict[str, str]) -> list[str]:
    seen = {*recognised, *recording.labels.names} - {""}
    unlearnt = sorted(seen - set(colours))[:MOST_UNLEARNT]
    return sorted([name for name in colours if name in seen] + unlearnt, key=lambda name: name in GREYS)


def _spans(spans: Spans) -> Json:
    codes = {name: code for code, name in enumerate(dict.fromkeys(spans.name))}
    return {
        "edges": _differences(np.column_stack([spans.start, spans.end]).ravel()),
        "names": list(codes),
        "codes": [codes[name] for name in spans.name],
    }


def _trace(trace: Trace, clock: Clock) -> Json:
    parts = {"values": trace.values, "low": trace.low, "high": trace.high}
    every = np.concatenate(list(parts.values()))
    # One spike must not leave the rest in a few coarse steps.
    step = float(np.subtract(*np.percentile(every, [99.5, 0.5])) or np.ptp(every) or 1) / LEVELS
    sensor, time = trace.sensor, _ticks(trace.time, clock)
    axes = sensor.kind == Kind.AXES
    return {
        "title": [sensor.name, *[f"({sensor.unit})"] * bool(sensor.unit)],
        "step": step,
        "gap": 2.5 * float(np.median(np.diff(time))) if len(time) > 1 else 0,  # no line is drawn across more
        "time": _differences(time),
        "start": _differences(_ticks(trace.start, clock)),
        "end": _differences(_ticks(trace.end, clock)),
        "lines": [
            {"name": name, "colour": colour}
            | {part: _differences(np.rint(values[:, line] / step)) for part, values in parts.items()}
            for line, (name, colour) in enumerate(zip("xyz" if axes else ["mean"], AXES, strict=False))
        ],
    }


def _ticks(times: np.ndarray, clock: Clock) -> np.ndarray:
    return np.rint(times * (1000 if clock.timed else 1)).astype(np.int64)


def _differences(numbers: np.ndarray) -> np.ndarray:
    return np.diff(numbers.astype(np.int64), prepend=0)
