"""The report of `inspect`: the timeline with no model, to make a study's first labels in."""

from typing import TYPE_CHECKING

from movekin.errors import InputError
from movekin.notes import counted
from movekin.report.colours import class_colours
from movekin.report.document import Report, Section
from movekin.report.prediction import left_out
from movekin.report.timeline_data import EDITING, MOST_TIMELINES, fitting, signal_text, timelines
from movekin.workflows.inspecting.preview import previews

if TYPE_CHECKING:
    from movekin.workflows.inspecting.study import Inspection


def inspection_page(inspection: "Inspection") -> Report:
    read, failures = previews(inspection.recordings[:MOST_TIMELINES])
    if not read:
        raise InputError(failures[0])
    shown, files = read[: fitting(read)], inspection.files.drop_nulls("person")
    count = files.n_unique(["person", "recording"])
    text = "The signal, and any labels: as black lines by class, and all in one row." + signal_text(shown)
    if len(shown) < len(read) or len(inspection.recordings) > MOST_TIMELINES:
        text += f" These are the first {len(shown)} recordings. To see another, inspect that person alone."
    colours = class_colours(sorted({name for each in shown for name in each.labels.names} - {""}))
    timeline = Section("Timeline", text, timelines=timelines(shown, colours, None), hint=EDITING)
    summary = f"{counted(count, 'recording')} of {counted(files['person'].n_unique(), 'person', 'people')}."
    sections = [*left_out(list(dict.fromkeys([*inspection.failures, *failures]))), timeline]
    return Report("Recordings", summary, sections, inspection.inputs, inspection.warnings)
