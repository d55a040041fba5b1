"""`predict`: the activities in new people's recordings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from movekin.errors import InputError
from movekin.model.answers import Switches
from movekin.model.model import DECLINED, Model
from movekin.notes import listing
from movekin.outcomes.daily_totals import daily_totals
from movekin.outcomes.participants import Validity, participant_table
from movekin.outcomes.repetitions import check_countable
from movekin.outcomes.timeline import Timeline
from movekin.output_types import Output
from movekin.recordings.recording import Recording
from movekin.recordings.study.study import open_study
from movekin.vocabulary.read_options import ReadOptions
from movekin.workflows.cache import Cache, Kept, key_of, log_resumed
from movekin.workflows.log import keeping_warnings, log, log_notes
from movekin.workflows.opening import open_model, switches_for
from movekin.workflows.outputs import Place, check_outputs, inputs_of, write_table
from movekin.workflows.recognising import Outcome, Recognise
from movekin.workflows.report_signal import allowance_for
from movekin.workflows.runner import Runner


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """`windows`, `bouts`, `summary`, `totals` and `participants` are Polars frames."""

    timelines: list[Timeline]
    model: Model
    switches: Switches
    failures: list[str]  # a message for each recording of a cohort that could not be read
    inputs: tuple[Path, ...]
    warnings: tuple[str, ...] = ()  # as they were logged
    unread: tuple[str, ...] = ()  # the person of each recording that gave no timeline
    validity: Validity = field(default_factory=Validity)

    @cached_property
    def windows(self) -> pl.DataFrame:
        """person, recording, start, end, activity, confidence."""
        return pl.concat([timeline.windows() for timeline in self.timelines], how="vertical_relaxed")

    @cached_property
    def bouts(self) -> pl.DataFrame:
        """person, recording, start, end, activity, minutes, windows, confidence, and any counts."""
        return pl.concat([timeline.bouts() for timeline in self.timelines], how="vertical_relaxed")

    @cached_property
    def summary(self) -> pl.DataFrame:
        """person, day, activity, bouts, minutes, and any repetitions."""
        return daily_totals(self.timelines, [*self.model.classes, *DECLINED])

    @cached_property
    def totals(self) -> pl.DataFrame:
        """person, activity, bouts, windows, minutes, confidence: over all of a person's recordings."""
        weight = pl.col("windows").clip(1)
        sure = (pl.col("confidence") * weight).sum() / weight.sum()
        counts = {"repetitions": _total("repetitions")} if "repetitions" in self.bouts else {}
        return self.bouts.group_by("person", "activity", maintain_order=True).agg(
            bouts=pl.len(),
            windows=pl.col("windows").sum(),
            minutes=_total("minutes"),
            confidence=sure,
            **counts,
        )

    @cached_property
    def participants(self) -> pl.DataFrame:
        """person, whether they are included, their valid days and wear, and each activity's daily means."""
        _check_wear_is_known(self.switches)
        return participant_table(self.timelines, self.model, self.validity, self.unread)

    def __repr__(self) -> str:
        return repr(self.totals)

    def _repr_html_(self) -> str:
        return self.totals._repr_html_()


def _total(column: str) -> pl.Expr:
    """Null, not 0, where there is nothing to add."""
    return pl.when(pl.col(column).is_not_null().any()).then(pl.col(column).sum())


def _check_wear_is_known(switches: Switches) -> None:
    if not switches.unknown:
        raise InputError("--participants needs the time that is 'not worn'. Leave out --no-unknown.")


@keeping_warnings
def predict(
    model: Model | Place,
    inputs: Any,
    output: Place | None = None,
    *,
    summary: Place | None = None,
    bouts: Place | None = None,
    participants: Place | None = None,
    valid_hours: float = Validity.hours,
    valid_days: int = Validity.days,
    count: bool = False,
    adapt: bool = True,
    smooth: bool = True,
    unknown: bool = True,
    activities: str | Sequence[str] | None = None,
    axes: str | None = None,
    non_wear: float | None = None,
    explain: bool = False,
    trace: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: Place | None = None,
    **reading: Any,
) -> Prediction:
    """Recognise each window of the `inputs`: files, folders, frames, arrays, or `{person: source}`.

    A recording that cannot be read is an error if nothing else can. Otherwise it is listed in `failures`.
    With `count`, each bout's repetitions are counted. Without `trace`, no signal is kept for `draw`.
    """
    given = ReadOptions.of(**reading)
    opened_model = open_model(model, given)
    switches = switches_for(opened_model, adapt, smooth, unknown, activities, axes, non_wear)
    validity = Validity(valid_hours, valid_days)
    if participants:
        _check_wear_is_known(switches)
    if count:
        check_countable(opened_model)
    remembered, sensors = opened_model.reading, opened_model.recipe.sensors
    study = open_study(inputs, given, remembered=remembered, sensors=sensors, loose=True)
    sources = inputs_of(study, model)
    paths = {"windows": output, "summary": summary, "bouts": bouts, "participants": participants}
    check_outputs({Output[name.upper()]: path for name, path in paths.items()}, sources)
    if cache and not any(source.path for recording in study.recordings for source in recording.sources):
        raise InputError("cache= keeps the results of files, and the input is in memory. Leave it out.")
    with Runner(jobs, scheduler) as runner:
        recognise = Recognise(
            opened_model, switches, explain, allowance_for(len(study.recordings)) * trace, count
        )
        outcomes = _recognise_all(recognise, runner.placed(study.recordings), runner, Cache.at(cache))
    timelines = [timeline for outcome in outcomes for timeline in outcome.timelines]
    failures = [failure for outcome in outcomes for failure in outcome.failures]
    if not timelines:
        others = f" None of the other {len(failures) - 1} could be read either." if failures[1:] else ""
        raise InputError(failures[0] + others)
    log_notes([*study.notes, *(note for outcome in outcomes for note in outcome.notes)])
    for failure in failures:
        log.error("%s", failure)
    unread = tuple(person for outcome in outcomes for person in outcome.unread)
    prediction = Prediction(timelines, opened_model, switches, failures, sources, (), unread, validity)
    if participants and (left := prediction.participants.filter(included=0)).height:
        log.warning(
            "%d of %d participants are not included, and have a row with the reason: %s.",
            *(left.height, prediction.participants.height, listing(left["person"].to_list(), 5)),
        )
    for table, path in [(getattr(prediction, name), path) for name, path in paths.items() if path]:
        write_table(table, path, study.options.timezone)
    return prediction


def _recognise_all(
    recognise: Recognise, recordings: Sequence[Recording], runner: Runner, cache: Cache
) -> list[Outcome]:
    groups = defaultdict(list)
    for recording in recordings:
        groups[recording.person, recording.named].append(recording)
    batches = list(groups.values())
    if len(batches) == 1 and not cache.lasting:  # a run that ends would only clear it again
        return list(runner.map(recognise, batches, "Recognising"))
    # Those who are done stay done when a cohort grows, and each file's allowance shrinks.
    job = partial(_cached, recognise, cache, key_of(replace(recognise, allowance=bool(recognise.allowance))))
    kept = list(runner.map(job, batches, "Recognising", recordings))
    log_resumed(kept, "people or files")
    outcomes = _joined_by_person(
        batches, [each.result for each in kept], lambda b: list(runner.map(recognise, b, "Again"))
    )
    failed = any(outcome.failures for outcome in outcomes)
    cache.release([] if failed else [each.key for each in kept])
    return outcomes


def _cached(recognise: Recognise, cache: Cache, settings: str, recordings: list[Recording]) -> Kept[Outcome]:
    try:
        key = _key(settings, recordings)
        compute = partial(recognise, recordings)
        return cache.through(key, Outcome, compute) if key else Kept(compute(), "", resumed=False)
    except InputError as error:
        failure, unread = f"{listing(recordings, 3)}: {error}", [each.person for each in recordings]
        return Kept(Outcome(failures=[failure], unread=unread), "", resumed=False)
    except Exception as error:
        error.add_note(f"This happened while movekin was recognising {listing(recordings, 3)}.")
        raise


def _key(settings: str, recordings: list[Recording]) -> str | None:
    """None for data in memory, which an interrupted run loses anyway, and for a file that will not open."""
    with suppress(InputError):
        if all(prints := [recording.fingerprint() for recording in recordings]):
            return key_of(settings, prints, list(map(str, recordings)))
    return None


def _joined_by_person(
    batches: list[list[Recording]],
    outcomes: list[Outcome],
    recognise: Callable[[list[list[Recording]]], list[Outcome]],
) -> list[Outcome]:
    """Only reading shows whom a person column names. Files that share a person are then judged together."""
    counts = Counter(person for outcome in outcomes for person in outcome.named)
    groups: list[tuple[set[str], list[int]]] = []  # connected components: their people, and their batches
    for index, outcome in enumerate(outcomes):
        if people := {person for person in outcome.named if counts[person] > 1}:
            linked = [(names, members) for names, members in groups if names & people]
            groups = [group for group in groups if group not in linked]
            members = sorted([index, *(member for _, members in linked for member in members)])
            groups.append((people.union(*(names for names, _ in linked)), members))
    again = recognise([[each for index in members for each in batches[index]] for _, members in groups])
    for (_, members), outcome in zip(groups, again, strict=True):
        for index in members:
            outcomes[index] = outcome if index == members[0] else Outcome()
    return outcomes
