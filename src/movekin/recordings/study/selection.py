"""Which files of a folder, or of those that were named, are recordings, and under which layout."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from movekin.notes import Note, counted, info, listing
from movekin.recordings.study.files import (
    File,
    by_layout,
    is_no_recording,
    nothing_fits,
    readable,
    walk,
    with_archives,
)
from movekin.recordings.study.layouts import layout_named
from movekin.recordings.study.request import Request
from movekin.vocabulary.names import sensor_key
from movekin.vocabulary.read_options import ReadOptions

SETTINGS = "study.toml"


class Selection(NamedTuple):
    """Files that are read with the same options."""

    files: list[File]
    options: ReadOptions
    settings: Path | None  # the study.toml that gave some of them
    notes: tuple[Note, ...] = ()


def select_in_folder(folder: Path, request: Request) -> Selection:
    options, settings = _stated(folder, request)
    aside = {
        Path(path).resolve() for path in (options.labels, options.label_map, options.video_start) if path
    }
    names = {path.name for path in aside}
    paths = [p for p in walk(folder) if p.name != SETTINGS and not (p.name in names and p.resolve() in aside)]
    paths = [path for path in paths if not (path.parent == folder and is_no_recording(path))]
    files, paths, options = _fitting(paths, folder, options, request)
    if not files and not options.layout:
        files = [] if request.loose else by_layout(paths, folder, None)
        usable = [path for path in paths if readable(path)]
        lone = len(usable) == 1 and folder in (usable[0], usable[0].parent)
        if not files and (request.loose or lone or options.labels or options.person):
            files = [File(path) for path in usable]
    layout = layout_named(options.layout) if options.layout else None
    if not files:
        raise nothing_fits(folder, paths, layout)
    chosen = {file.path for file in files}
    labels = layout and layout.labels
    others = [path.relative_to(folder) for path in paths if path not in chosen and path.name != labels]
    text = f"Passed over {counted(len(others), 'other file')}: {listing(others, 3)}."
    return Selection(files, options, settings, (info(text),) if others else ())


def select_among(paths: list[Path], request: Request) -> Iterator[Selection]:
    """Those that fit a layout, and the rest."""
    paths = list({path.resolve(): path for path in paths}.values())
    beside = len(paths) == 1 and not request.loose  # a study that is one table may have its study.toml
    stated, settings = _stated(paths[0].parent if beside else None, request)
    layout = request.given.layout
    files, paths, options = _fitting(paths, None, replace(stated, layout=layout), request)
    chosen = {file.path for file in files}
    others = [path for path in paths if path not in chosen]
    if others and layout:
        raise nothing_fits(others[0], others[:1], layout_named(layout))
    if files:
        yield Selection(files, options, settings)
    if others:
        yield Selection(_by_sensor_in_name(others, request), replace(stated, layout=None), settings)


def related(one: str, other: str) -> bool:
    """Whether the name of one sensor takes in the other, as `wrist` does `wrist_gyro`."""
    return sensor_key(one) <= sensor_key(other) or sensor_key(other) <= sensor_key(one)


def _stated(folder: Path | None, request: Request) -> tuple[ReadOptions, Path | None]:
    if folder and (settings := folder / SETTINGS).is_file():
        return request.given.over(ReadOptions.from_toml(settings)), settings
    return request.given, None


def _fitting(
    paths: list[Path], folder: Path | None, options: ReadOptions, request: Request
) -> tuple[list[File], list[Path], ReadOptions]:
    """The files that fit the given layout, or else the model's where nothing else can explain them.

    Also the paths that they were chosen from: an unpacked archive is one, unless the layout fits its files.
    """
    packed = with_archives(paths)
    remembered = request.remembered.layout if folder or len(paths) > 1 else None
    if not (pattern := options.layout or remembered):
        return [], packed, options
    files = by_layout(paths, folder, layout_named(pattern))
    if packed != paths and {file.path for file in files} <= set(packed):
        paths, files = packed, by_layout(packed, folder, layout_named(pattern))
    several = len({file.sensor for file in files}) > 1 and all(
        any(related(file.sensor or "", sensor.name) for file in files) for sensor in request.sensors
    )
    if options.layout or several or (files and folder and not request.loose):
        return files, paths, replace(options, layout=pattern)
    return [], packed, options


def _by_sensor_in_name(paths: list[Path], request: Request) -> list[File]:
    """With --person, wrist.csv and thigh.csv are the two sensors of one recording."""
    names = [s.name for s in request.sensors] if request.given.person and len(request.sensors) > 1 else []
    found = [[name for name in names if sensor_key(name) <= sensor_key(path.name)] for path in paths]
    if all(len(own) == 1 for own in found) and {own[0] for own in found} == set(names):
        return [File(path, sensor=own[0]) for path, own in zip(paths, found, strict=True)]
    return [File(path) for path in paths]
