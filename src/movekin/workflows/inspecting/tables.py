"""The tables of an inspection, from the quality checks of each file."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from movekin.notes import listing
from movekin.recordings.block import Segment
from movekin.recordings.clock.clock import Clock
from movekin.recordings.quality.checks import Quality
from movekin.recordings.quality.duplicates import (
    Duplicate,
)
from movekin.vocabulary.spelling import unify_labels


class TableSegment(NamedTuple):
    """A segment of one table. A file may hold several tables, which their first sensors tell apart."""

    segment: Segment
    file: str
    sensor: str


def file_table(
    segments: dict[TableSegment, Quality],
    clocks: dict[tuple[str, str], Clock],
    copies: list[Duplicate],
    failures: list[tuple[str, str]],
) -> pl.DataFrame:
    duplicates = defaultdict(list)
    for copy in copies:
        duplicates[copy.person, copy.recording, copy.sensor].append(
            f"{copy.other_person}: {copy.other_recording}"
        )
    rows: list[dict[str, Any]] = []
    for (segment, file, _), quality in segments.items():
        checks, rate = quality.channels.values(), quality.rate
        start, end = clocks[segment[:2]].show(np.array([quality.first, quality.last])).cast(pl.String)
        values = quality.rows * sum(len(each.sensor.channels) for each in checks)
        copied = dict.fromkeys(
            other for name in quality.channels for other in duplicates[(*segment[:2], name)]
        )
        rows.append(
            {
                "file": file,
                "person": segment.person,
                "recording": segment.recording,
                "sensors": ", ".join(quality.channels),
                "units": ", ".join(each.sensor.unit or "?" for each in checks),
                "start": start,
                "end": end,
                "rows": quality.rows,
                "seconds": rate and round(quality.step_seconds + (1 + quality.gaps) / rate, 3),
                "rate_hz": rate and round(rate, 2),
                "activities": listing(filter(None, quality.labels), 20) or None,
                "labelled": round(1 - quality.labels[""] / quality.rows, 4),
                "gaps": quality.gaps,
                "gap_seconds": round(float(quality.gap_seconds), 3),
                "out_of_order": quality.disordered,
                "incomplete": quality.incomplete,
                "clipped": round(sum(each.clipped for each in checks) / values, 8),
                "dead_channels": listing((name for each in checks for name in each.dead), 12) or None,
                "copy_of": listing(copied) or None,
                "problem": None,
            }
        )
    rows += [{"file": file, "problem": message} for file, message in failures]
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(
        pl.col("activities", "dead_channels", "copy_of", "problem").cast(pl.String),
        pl.col("seconds", "rate_hz").cast(pl.Float64),
    )


def sensor_table(segments: dict[TableSegment, Quality]) -> pl.DataFrame:
    names = ["sensor", "kind", "channels", "unit", "gravity"]
    rows = [
        (s.name, str(s.kind), len(s.channels), s.unit, s.gravity, file, quality.rate)
        for (_, file, _), quality in segments.items()
        for s in (each.sensor for each in quality.channels.values())
    ]
    found = pl.DataFrame(rows, [*names, "file", "hz"], orient="row", infer_schema_length=None)
    hz = pl.col("hz").cast(pl.Float64).round(2)
    return found.group_by(names, maintain_order=True).agg(
        files=pl.col("file").n_unique(), lowest_hz=hz.min(), highest_hz=hz.max()
    )


def activity_table(segments: dict[TableSegment, Quality]) -> pl.DataFrame:
    """Of files worn together, only the one with the most labelled time is counted."""
    together = defaultdict(list)
    for (segment, *_), quality in segments.items():
        together[segment].append(quality)
    rows = [
        (segment.person, label, count, quality.rate and count / quality.rate)
        for segment, qualities in together.items()
        for quality in [max(qualities, key=lambda each: (each.rows - each.labels[""]) / (each.rate or 1))]
        for label, count in quality.labels.items()
    ]
    schema = {"person": pl.String, "activity": pl.String, "rows": pl.Int64, "seconds": pl.Float64}
    found = pl.DataFrame(rows, schema, orient="row")
    spelled = pl.Series(unify_labels(found["activity"].to_numpy()).tolist()).replace("", None)
    seconds = pl.when(pl.col("seconds").is_not_null().any()).then(pl.col("seconds").sum())
    grouped = found.with_columns(activity=spelled).group_by("person", "activity", maintain_order=True)
    return grouped.agg(pl.col("rows").sum(), seconds)


def duplicate_table(copies: list[Duplicate], clocks: dict[tuple[str, str], Clock]) -> pl.DataFrame:
    rows = []
    for copy in copies:
        times = clocks[copy.person, copy.recording].show(np.array([copy.start, copy.end])).cast(pl.String)
        rows.append((*copy[:3], *times, copy.other_person, copy.other_recording))
    return pl.DataFrame(rows, dict.fromkeys(Duplicate._fields, pl.String), orient="row")
