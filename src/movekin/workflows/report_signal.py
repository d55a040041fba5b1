"""What a report keeps of each recording's signal. However many there are, they share one allowance."""

from dataclasses import replace

import numpy as np

from movekin.model.model import DECLINED, UNKNOWN
from movekin.outcomes.timeline import Timeline
from movekin.windowing.signals import Signals
from movekin.windowing.trace import traces

ALLOWANCE = 12_000_000  # values: 44 hours of three axes at 25 Hz
LISTED = 20  # doubtful bouts of a recording
LISTED_UNKNOWN = 5  # of those; a real day has so many that they would fill the list
BEYOND, WITHIN = 10, 80  # seconds kept around the edges of each: an hour in all


def allowance_for(recordings: int) -> int:
    return max(1, ALLOWANCE // recordings)


def most_doubtful(timeline: Timeline) -> np.ndarray:
    """The bouts to check, by their place in `timeline.spans`: the longest unknown, then the least sure."""
    bouts = timeline.spans
    order = np.lexsort([-bouts.seconds, bouts.confidence])
    unknown = order[bouts.activity[order] == UNKNOWN][:LISTED_UNKNOWN]
    return np.append(unknown, order[~np.isin(bouts.activity[order], DECLINED)])[:LISTED]


def traced(timeline: Timeline, signals: Signals, numbers: np.ndarray, allowance: int) -> Timeline:
    """With its signal. If not all fits, the doubtful bouts' edges come first, then middles, then context."""
    if not allowance:
        return timeline
    doubtful = most_doubtful(timeline)
    start, end = timeline.spans.start[doubtful], timeline.spans.end[doubtful]
    within = np.minimum(end - start, WITHIN)
    edges = np.column_stack([start - BEYOND, start + within, end - within, end + BEYOND]).reshape(-1, 2)
    wanted = np.vstack(
        [edges, np.column_stack([start, end]), np.column_stack([start - WITHIN, end + WITHIN])]
    )
    return replace(timeline, traces=traces(signals, numbers, timeline.start, timeline.end, wanted, allowance))
