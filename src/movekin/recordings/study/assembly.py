"""Recordings from selected files, and from frames and arrays."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from movekin.errors import InputError
from movekin.io.formats import stem_of
from movekin.notes import Note, counted, listing, warning
from movekin.recordings.labels.file import OTHER, LabelFile
from movekin.recordings.labels.label_map import Renaming, read_label_map
from movekin.recordings.recording import Recording, Source
from movekin.recordings.study.files import File
from movekin.recordings.study.layouts import Layout, layout_named
from movekin.recordings.study.pairing import paired
from movekin.recordings.study.request import Request
from movekin.recordings.study.selection import Selection, related
from movekin.vocabulary.names import sensor_key
from movekin.vocabulary.read_options import ReadOptions


def recordings_of_files(selection: Selection, request: Request, notes: list[Note]) -> Iterator[Recording]:
    """Files of different sensors that were worn together make one. Those left over are added to `notes`."""
    files = selection.files
    layout = layout_named(selection.options.layout) if selection.options.layout else None
    options = request.completed(selection.options, layout)
    rename = _renaming(options, layout)
    if options.person:
        files = [file._replace(person=options.person) for file in files]
    if not request.loose and not options.labels:
        files = [file for file in files if not file.activity or rename(file.activity)]
    sets, single = paired(_of_wanted_sensors(files, options, request), options)
    if single:
        text = f"{counted(len(single), 'file')} with no file of each other sensor from the same time: "
        text += f"{listing((file.path for file in single), 3)}. Add those, or choose fewer --sensors."
        if not sets:
            raise InputError(f"There are {text}")
        notes.append(warning(f"Passed over {text}"))
    label_files: dict[Path, LabelFile] = {}
    for chosen in sets:
        first, labels = chosen[0], None
        if layout and layout.labels and not options.labels:
            path = first.path.with_name(layout.labels)
            if path not in label_files and (not request.loose or path.exists()):
                label_files[path] = LabelFile.read(path, layout.label_header)
            labels = label_files[path].of(first.person or "") if path in label_files else None
        stem = stem_of(first.path)
        keys = "-".join(filter(None, [first.activity, first.take]))
        name = keys if keys and (first.sensor or stem == first.person) else stem
        sources = tuple(Source(file.path, file.sensor) for file in chosen)
        person, named = first.person or stem, bool(first.person)
        if selection.options.person_column and first.activity and not (layout or options.person):
            person = name = f"{person}/{name}"  # the default layout's folder gives way to the column
            named = False
        yield Recording(person, name, sources, options, named, first.take, first.activity, labels, rename)


def recordings_of_data(
    data: Any, request: Request, person: str | None = None, activity: str | None = None
) -> Iterator[Recording]:
    """`data` is a frame or array, `{person: source}` or `{person: {activity: source}}`."""
    if isinstance(data, Mapping) and data and all(map(_is_source, data.values())):
        for key, inner in data.items():
            yield from recordings_of_data(inner, request, person or str(key), str(key) if person else None)
        return
    options = request.completed(replace(request.given, layout=None), None)
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    name = activity or (stem_of(path) if path else "data")
    person = person or options.person
    source = Source(path) if path else Source(data=data)
    rename = _renaming(options, None)
    yield Recording(person or name, name, (source,), options, bool(person), activity=activity, rename=rename)


def _of_wanted_sensors(files: list[File], options: ReadOptions, request: Request) -> list[File]:
    there = sorted({file.sensor for file in files if file.sensor})
    wanted = options.sensors or [sensor.name for sensor in request.sensors]
    chosen = {name for name in there if any(related(name, other) for other in wanted)}
    for name in (options.sensors or ()) if there else ():
        inside = sensor_key(name) <= {"acc", "gyro", "mag"}  # may be columns within the files
        if not inside and not any(related(name, other) for other in there):
            raise InputError(f"No file is of the sensor {name!r}. Give --sensors among: {listing(there)}.")
    return [file for file in files if not chosen or file.sensor in chosen]


def _is_source(item: Any) -> bool:
    """Tells `{person: source}` from `{column: values}`."""
    return isinstance(item, Mapping | str | os.PathLike) or len(getattr(item, "shape", ())) > 1


def _renaming(options: ReadOptions, layout: Layout | None) -> Renaming:
    rename = Renaming(layout.activities if layout else {}, OTHER if options.unlabelled == OTHER else "")
    return rename.then(read_label_map(Path(options.label_map))) if options.label_map else rename
