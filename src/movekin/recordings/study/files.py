"""Finding the files of a study, and what their paths say."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from movekin.errors import InputError
from movekin.io.devices.archive import is_archive, members
from movekin.io.formats import SUFFIXES, name_of, split_suffix
from movekin.notes import legible, listing
from movekin.output_types import output_type
from movekin.recordings.study.layouts import DEFAULT, NAMED, Layout, matcher
from movekin.vocabulary.names import QUANTITIES, SYNONYMS, sensor_key, sensor_name, words_of
from movekin.vocabulary.spelling import tidy

COMPANIONS = ("meta/device.csv", "meta/time.csv", "Metadata.csv", "Annotation.csv")  # of phone apps' exports


class File(NamedTuple):
    path: Path
    person: str | None = None
    activity: str | None = None
    sensor: str | None = None
    take: str = ""


def walk(folder: Path) -> Iterator[Path]:
    """Every file, in order, but for hidden ones and what editors and archivers leave behind."""
    seen = set()
    for root, folders, files in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(root)) in seen and any(
            p == real for p in map(os.path.realpath, Path(root).parents)
        ):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(root, name) for name in sorted(files) if not name.startswith((".", "~$")))


def with_archives(paths: list[Path]) -> list[Path]:
    """These files, with each unpacked archive's folder in the place of those that it holds."""
    names = defaultdict(set)
    for path in paths:
        names[path.parent.parent if path.parent.name == "meta" else path.parent].add(path.name)
    archive = {file: folder for folder in names if is_archive(names[folder]) for file in members(folder)}
    return list(dict.fromkeys(archive.get(path, path) for path in paths))


def readable(path: Path) -> bool:
    return split_suffix(name_of(path))[1] in SUFFIXES and not any(map(path.match, COMPANIONS))


def is_no_recording(path: Path) -> bool:
    """A folder's README or licence, or what an earlier run of movekin wrote there."""
    if split_suffix(path.name)[0].lower() in ("readme", "license", "licence"):
        return True
    with suppress(OSError):  # reading says what is wrong with it
        return path.is_file() and output_type(path) is not None
    return False


def by_layout(paths: list[Path], folder: Path | None, layout: Layout | None) -> list[File]:
    """The files that fit a layout. With none, the default one, for files in any format."""
    if layout:
        pattern = matcher(layout.pattern, anywhere=folder is None or layout in NAMED.values())
    else:
        suffixes = "|".join(re.escape(suffix) for suffix in SUFFIXES)
        pattern = re.compile(
            matcher(DEFAULT, False).pattern.replace(r"\.csv", f"(?:{suffixes})"), re.IGNORECASE
        )
    whole = folder is None or layout in NAMED.values()
    files = []
    for path in paths:
        shown = Path(os.path.abspath(path)) if whole or not folder else path.relative_to(folder)  # noqa: PTH100
        text = legible(shown.as_posix())
        if found := pattern.fullmatch(text) or (path.is_dir() and pattern.fullmatch(f"{text}.zip")):
            keys = {key: value.strip() for key, value in found.groupdict().items()}
            if sensor := keys.get("sensor"):
                keys["sensor"] = sensor_called(sensor, layout)
            if "activity" in keys:
                keys["activity"] = tidy(keys["activity"])
            files.append(File(path, **keys))
    return _by_quantity(files)


def _by_quantity(files: list[File]) -> list[File]:
    """Tells a device's Accelerometer and Gyroscope files apart where the layout does not."""
    found = []
    for file in files:
        unmatched = set(words_of(file.path.name)) - set(words_of(" ".join(map(str, file[1:]))))
        found.append({SYNONYMS[word] for word in unmatched if len(word) > 2 and word in SYNONYMS})
    told = any(sensor_key(file.sensor or "") & set(QUANTITIES) for file in files)
    if told or any(len(own) != 1 for own in found) or len(set().union(*found)) < 2:
        return files
    placed = len({file.sensor for file in files}) > 1
    return [
        file._replace(sensor=f"{file.sensor}_{quantity}" if placed else quantity)
        for file, (quantity,) in zip(files, found, strict=True)
    ]


def sensor_called(text: str, layout: Layout | None) -> str:
    name = (layout.sensors if layout else {}).get(text.lower(), text.lower() if len(text) == 1 else None)
    return name or sensor_name(text) or text


class FlatFolderError(InputError):
    """A folder's recordings lie directly in it, so their paths name no person or activity."""


def nothing_fits(source: Path, paths: list[Path], layout: Layout | None) -> InputError:
    if not paths:
        return InputError(f"{source} holds no files. Give the folder that holds the recordings.")
    likely = [path for path in paths if readable(path)] or paths
    shown = [path.relative_to(source).as_posix() if path != source else str(path) for path in likely]
    flat = not layout and all(path.parent == source and readable(path) for path in likely)
    each = f" If each file is one person's, that is '{{person}}{split_suffix(name_of(likely[0]))[1]}'."
    return (FlatFolderError if flat else InputError)(
        f"No file in {source} fits the layout {layout.pattern if layout else DEFAULT}. It holds "
        f"{listing(shown[:: max(1, len(shown) // 4)], 5)}. Describe such paths with --layout, using "
        "{person}, {activity}, {sensor}, {take} and *." + (each if flat else "")
    )
