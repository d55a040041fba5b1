"""A study: the recordings that a user's paths, frames or arrays hold."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from movekin.errors import InputError
from movekin.io.formats import files_of, stem_of
from movekin.notes import Note, counted, info, legible, listing, warning
from movekin.recordings.labels.file import LabelFile
from movekin.recordings.labels.unused_map import refuse_unused_map
from movekin.recordings.labels.video_starts import with_video_starts
from movekin.recordings.recording import Recording
from movekin.recordings.study.assembly import recordings_of_data, recordings_of_files
from movekin.recordings.study.evidence import with_evidence
from movekin.recordings.study.people import check_folders_are_people
from movekin.recordings.study.request import Request
from movekin.recordings.study.selection import Selection, select_among, select_in_folder
from movekin.recordings.unused_options import readings_of, refuse_unused
from movekin.vocabulary.read_options import ReadOptions
from movekin.vocabulary.sensor import Sensor
from movekin.vocabulary.spelling import id_key, key_of


@dataclass(frozen=True)
class Study:
    recordings: tuple[Recording, ...]
    options: ReadOptions  # the given options, completed from study.toml and the named layout
    notes: tuple[Note, ...]
    found: tuple[Path, ...] = ()  # study.toml, and the files that fit the layout whether used or not


def open_study(
    sources: Any,
    options: ReadOptions | None = None,
    *,
    remembered: ReadOptions | None = None,
    sensors: Sequence[Sensor] = (),
    loose: bool = False,
) -> Study:
    """Finds the recordings; it reads samples only to pair files that their paths do not pair.

    `sources` is a folder, file, frame or array, a list of them, `{person: source}` or
    `{person: {activity: source}}`. `remembered` and `sensors` are a model's. With `loose`, as for
    prediction, a folder with no layout is a set of files, each a person of its own.
    """
    request = Request(options or ReadOptions(), remembered or ReadOptions(), sensors, loose)
    if isinstance(sources, list | tuple) and not sources:
        raise InputError("There is no input. Give a folder, a file or a table.")
    if not isinstance(sources, list | tuple) or all(map(_is_row, sources)):
        sources = [sources]
    paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
    selections, recordings, notes = _find(sources, paths, request)
    if not loose and all(each.named for each in recordings) and _labels_name_nobody(recordings):
        # Labels that were saved from predict's report call people as predict did.
        loosely = _find(sources, paths, replace(request, loose=True))
        if not _labels_name_nobody(loosely[1]):
            selections, recordings, notes = loosely
    recordings = with_evidence(_with_labels(recordings, notes))
    if not recordings:
        raise InputError(f"{listing(paths)}: every activity is dropped by --label-map. Keep some.")
    if selections:
        check_folders_are_people(recordings, sensors)
    if request.given.label_map or not loose:
        refuse_unused_map(recordings, sensors)
    refuse_unused(request.given, readings_of(recordings, sensors), narrowed=bool(sensors))
    found = [selection.settings for selection in selections if selection.settings]
    found += [path for selection in selections for file in selection.files for path in files_of(file.path)]
    return Study(
        tuple(recordings), recordings[0].options, (_summary(recordings, sensors), *notes), tuple(found)
    )


def _find(
    sources: Sequence[Any], paths: list[Path], request: Request
) -> tuple[list[Selection], list[Recording], list[Note]]:
    selections = [select_in_folder(path, request) for path in paths if path.is_dir()]
    selections += select_among([path for path in paths if not path.is_dir()], request)
    notes = [note for selection in selections for note in selection.notes]
    recordings = [each for selection in selections for each in recordings_of_files(selection, request, notes)]
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            recordings += recordings_of_data(source, request)
    return selections, _distinct(recordings), notes


def _labels_name_nobody(recordings: list[Recording]) -> bool:
    paths = {recording.options.labels for recording in recordings}
    labelled = {person for path in paths if path for person in LabelFile.read(Path(path)).by_person}
    return bool(labelled) and labelled.isdisjoint(["", *(id_key(each.person) for each in recordings)])


def _is_row(item: Any) -> bool:
    return isinstance(item, int | float | list | tuple)


def _distinct(recordings: list[Recording]) -> list[Recording]:
    """Gives namesakes as much of their paths as tells them apart, so that none are merged."""
    spelled: dict[str, str] = {}
    groups = defaultdict(list)
    for index, recording in enumerate(recordings):
        if recording.named:
            recordings[index] = replace(
                recording, person=spelled.setdefault(key_of(recording.person), recording.person)
            )
        groups[recordings[index].person, recording.name].append(index)
    for (_, name), rows in groups.items():
        if len(rows) == 1:
            continue
        paths = [(recordings[row].sources[0].path or Path(name)).absolute() for row in rows]
        candidates = [[stem_of(path) for path in paths]]
        for depth in range(2, max(len(path.parts) for path in paths)):
            candidates.append(["/".join([*p.parts[-depth:-1], stem_of(p)]) for p in paths])
        candidates += [[path.name for path in paths], [f"{name} {n + 1}" for n in range(len(rows))]]
        for row, new in zip(rows, next(o for o in candidates if len(set(o)) == len(rows)), strict=True):
            old = recordings[row]
            recordings[row] = replace(
                old, name=legible(new), person=old.person if old.named else legible(new)
            )
    counts = Counter(recording.person for recording in recordings)
    return [replace(recording, alone=counts[recording.person] == 1) for recording in recordings]


def _with_labels(recordings: list[Recording], notes: list[Note]) -> list[Recording]:
    label_files = {
        (path, start): with_video_starts(LabelFile.read(Path(path)), start)
        if start
        else LabelFile.read(Path(path))
        for path, start in {(each.options.labels, each.options.video_start) for each in recordings}
        if path
    }
    people = {id_key(recording.person): recording.person for recording in recordings}
    for (path, _), file in label_files.items():
        absent = [rows[0].person for key, rows in file.by_person.items() if key not in people]
        if "" in file.by_person and len(people) > 1:
            line = file.by_person[""][0].line
            raise InputError(f"{path} names no person in line {line}. Give every label a person.")
        if "" in file.by_person or not absent or not all(recording.named for recording in recordings):
            continue
        text = f"{path} has labels for {listing(absent)}, "
        text += f"but the recordings are of {listing(people.values())}."
        if len(absent) == len(file.by_person):
            raise InputError(f"{text} Use the same ids in both.")
        notes.append(warning(text))
    for index, recording in enumerate(recordings):
        if recording.options.labels:
            file = label_files[recording.options.labels, recording.options.video_start]
            recordings[index] = replace(
                recording, labels=file.of(recording.person) if recording.named else file
            )
    return recordings


def _summary(recordings: list[Recording], sensors: Sequence[Sensor]) -> Note:
    """The first table shows whether columns take the place of what the paths say."""
    first = next(readings_of(recordings[:1], sensors), None) if recordings[1:] else None
    found, by_path = [], not (first and first.roles.label)
    if all(recording.named for recording in recordings):
        found.append(counted(len({recording.person for recording in recordings}), "person", "people"))
    activities = {key_of(r.rename(r.activity)) for r in recordings if r.activity and not r.labels} - {""}
    if activities and by_path:
        found.append(counted(len(activities), "activity", "activities"))
    files = {source.path for recording in recordings for source in recording.sources if source.path}
    found.append(counted(len(files), "file") if files else counted(len(recordings), "table"))
    text = f"Found {', '.join(found)}."
    if (
        files
        and first
        and not first.roles.person
        and not any(each.named or each.labels for each in recordings)
    ):
        text += " Each is taken for a person of its own. Say who is who with --layout or --person."
    return info(text)
