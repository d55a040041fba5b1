"""Whether the folders of the default layout are the people whom the files' own columns name."""

from collections import defaultdict
from collections.abc import Sequence

from movekin.errors import InputError
from movekin.notes import listing
from movekin.recordings.recording import Recording
from movekin.recordings.study.layouts import DEFAULT
from movekin.recordings.unused_options import readings_of
from movekin.vocabulary.sensor import Sensor
from movekin.vocabulary.spelling import id_key, tidy


def check_folders_are_people(recordings: Sequence[Recording], expected: Sequence[Sensor]) -> None:
    """If the folders are sessions or sites, a held-out folder holds people who were trained on.

    A column may spell its ids otherwise than the folders do, so only the grouping is compared.
    """
    by_default = [
        each
        for each in recordings
        if each.named and each.activity and not (each.options.layout or each.options.person)
    ]
    ids, folders, column = defaultdict(set), defaultdict(set), ""
    for reading in readings_of((each for each in by_default if each.sources[0].path), expected):
        if not (reading.roles.person and reading.recording):
            return
        column, folder = reading.roles.person, reading.recording.person
        for name in [id_key(name) for name in map(tidy, reading.table.peek(column)) if name][:1]:
            ids[folder].add(name)
            folders[name].add(folder)
    remedy = f"If the column names the people, give --person-column {column!r}. "
    remedy += f"If the folders do, say so with --layout '{DEFAULT}'."
    for folder in (folder for folder, own in ids.items() if len(own) > 1):
        raise InputError(
            f"The folder {folder} is taken for one person, but its files name "
            f"{listing(sorted(ids[folder]), 3)} in column {column!r}. {remedy}"
        )
    for name, own in folders.items():
        if len(own) > 1 and len(folders) > 1:  # one id for everybody is a placeholder
            raise InputError(
                f"The folders {listing(sorted(own), 3)} are taken for different people, but each names "
                f"{name} in column {column!r}. {remedy}"
            )
