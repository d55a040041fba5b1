"""Small studies, and predictions of any size, for the reports to draw."""

from typing import Any

import numpy as np
import polars as pl

from movekin.model.answers import Switches
from movekin.model.model import Model
from movekin.model.segmentation import Grid
from movekin.outcomes.timeline import Timeline
from movekin.recordings.block import Timetable
from movekin.recordings.clock.clock import Clock, Scale
from movekin.vocabulary.sensor import Kind, Sensor
from movekin.windowing.bouts import Bouts
from movekin.windowing.trace import Trace
from movekin.workflows.predict import Prediction

# Each means something to HTML, to plotly.js's own tags and templates, to TeX, or to an axis.
ACTIVITIES = ["<b>sit</b> &amp; rest", "%{x} $a^2$", "</script><i>", "2024-03"]
PEOPLE = ["<a href='#'>p1</a>", 'p"2" {{ 7 }}', "003", "p<br>4"]
ACCELEROMETER = Sensor("acc", Kind.AXES, ("x", "y", "z"), 25, "g")
SECONDS = Clock(Scale.SECONDS)


def swaying_study() -> pl.DataFrame:
    """Everyone does each activity for 40 s, in one continuous recording. The pace tells them apart."""
    random, time = np.random.default_rng(0), np.arange(4000) / 25
    activity = (time // 40).astype(int)
    sway = 0.3 * np.sin(2 * np.pi * (time * (1 + activity))[:, None] + [0, 1, 2]) + [0, 0, 1]
    return pl.concat(
        pl.DataFrame(sway + random.normal(0, 0.05, sway.shape), ["x", "y", "z"]).with_columns(
            time=time, person=pl.lit(person), activity=np.array(ACTIVITIES)[activity]
        )
        for person in PEOPLE
    )


def still_study(channels: int, classes: int = 3, people: int = 4, rows: int = 12) -> pl.DataFrame:
    """Frames with no clock."""
    random = np.random.default_rng(0)
    person, activity, _ = np.indices((people, classes, rows)).reshape(3, -1)
    values = random.uniform(1, 9, (classes, channels))[activity] + random.uniform(
        0, 1, (len(person), channels)
    )
    return pl.DataFrame(values, [f"c{number}" for number in range(channels)]).with_columns(
        person=np.char.mod("p%d", person), activity=np.char.mod("a%d", activity)
    )


def bouts_of(start, end, follows, activity, confidence) -> Bouts:
    grid = Grid.of((start + end) / 2, follows, start, end)
    firsts = grid.firsts(activity)
    return Bouts(*grid.edges(firsts, None), activity[firsts], confidence[firsts])


def timeline(
    activity: Any,
    start: Any = 0,
    clock: Clock = SECONDS,
    person: str = "p",
    recording: str = "r",
    label: Any = "",
) -> Timeline:
    """Windows of 5 s, from one start or each from its own, over a signal of noise, which packs worst."""
    random, count = np.random.default_rng(len(activity)), len(activity)
    start = np.asarray(start, float) if np.ndim(start) else start + 5.0 * np.arange(count)
    time = np.add.outer(start[:20], np.arange(125) / 25).ravel()
    rest = start[20 :: count // 4000 + 1]
    values, low = (random.normal(size=(len(each), 3)).astype(np.float32) for each in (time, rest))
    follows, names = np.diff(start, prepend=-np.inf) == 5, np.array(activity, object)
    confidence = random.random(count)
    return Timeline(
        *(person, recording, clock, start[0], start[-1] + 5),
        *(start, start + 5, follows, names, confidence),
        bouts_of(start, start + 5, follows, names, confidence),
        Timetable(np.append(-np.inf, start[1:]), np.full(count, label, object)),
        [Trace(ACCELEROMETER, time, values, rest, rest + 5, low, low + 1)],
        {},
    )


def prediction(model: Model, *timelines: Timeline, failures: tuple[str, ...] = ()) -> Prediction:
    return Prediction(list(timelines), model, Switches(), list(failures), ())
