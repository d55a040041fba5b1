"""What both forms of `evaluate` share: which windows are scored, and running folds so that they resume."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from movekin.errors import InputError
from movekin.evaluation import folds
from movekin.evaluation.answering import FoldAnswers
from movekin.evaluation.repetitions import Counted, Sets
from movekin.evaluation.tally import Reference
from movekin.features.cases import Cases
from movekin.outcomes.reserved import class_names
from movekin.recordings.quality.duplicates import copied
from movekin.vocabulary.spelling import unify_labels
from movekin.windowing.bouts import Bouts
from movekin.workflows.cache import Cache, Kept, key_of, log_resumed
from movekin.workflows.loading import Loaded
from movekin.workflows.log import log
from movekin.workflows.runner import Runner

Group = tuple[str, ...]
Job = Callable[[Group], FoldAnswers]


def reference_of(loaded: Loaded, shots: Cases, study: str) -> Reference:
    windows = loaded.blind
    labelled, shown = windows.label != "", folds.overlapping(windows, shots)
    copies = labelled & copied(loaded.copies, windows.person, windows.recording, windows.start, windows.end)
    if not labelled.any():
        raise InputError(f"{study} has no window that a label mostly covers. Give a shorter --window.")
    if not (scored := labelled & ~copies).any():
        raise InputError(
            f"{study} has nothing to score: every labelled window is also in another person's recording. "
            "See `movekin inspect`, and remove the copies."
        )
    if shown[scored].all():
        raise InputError(f"--shots leaves no window of {study} to score. Give fewer.")
    timed = all(account.clock.timed for account in loaded.accounts.values())
    step = (loaded.recipe.step or float(np.mean(windows.end - windows.start))) if timed else None
    sets = _sets(loaded, [name for name, rows in windows.by_recording() if scored[rows].any()])
    counted: Counted = {}
    for person, recording in sets:
        counted.setdefault(person, {})[recording] = loaded.tails.get((person, recording), {})
    continuous = folds.continuous(windows)
    return Reference(windows, loaded.labels, sets, counted, step, copies, shown, continuous, scored)


def _sets(loaded: Loaded, recordings: list[tuple[str, str]]) -> dict[tuple[str, str], Sets]:
    """The labelled sets of these recordings, spelled as the classes are. A count of 0 is no set."""
    if loaded.sets and not loaded.recipe.seamless:
        log.warning(
            "The labels' repetitions are not scored: counting needs windows that leave no signal out."
        )
        return {}
    found, classes = {}, set(loaded.labelled.label)
    for name in recordings:
        if rows := [(*each[:3], each.repetitions) for each in loaded.sets.get(name, []) if each.repetitions]:
            start, end, activity, counts = map(np.array, zip(*rows, strict=True))
            activity = unify_labels(class_names(activity), classes)
            found[name] = Sets(Bouts(start, end, activity, np.ones(len(rows))), counts)
    return found


@dataclass(frozen=True)
class Resuming:
    runner: Runner
    cache: Cache
    keys: list[str] = field(default_factory=list)  # of the folds so far, to release when all has ended

    def map(self, job: Job, groups: list[Group], name: str, *contents: object) -> list[FoldAnswers]:
        """The `contents` are all that the answers depend on."""
        cached = partial(_cached, job, self.cache, key_of(*contents))
        kept = list(self.runner.map(cached, groups, f"Evaluating {name}"))
        log_resumed(kept, f"folds of {name}")
        self.keys.extend(each.key for each in kept)
        return [each.result for each in kept]


def _cached(job: Job, cache: Cache, settings: str, people: Group) -> Kept[FoldAnswers]:
    return cache.through(key_of(settings, people), FoldAnswers, partial(job, people))
