"""Repetitions in held-out people, from uLift's raw workouts, and counts where there should be none.

    python -m benchmarks.repetitions DATA_DIR [--folds K]

The true counts are read only to score. The method's constants were chosen on every other person in order of
name, so the rest are shown apart.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.held_out import DEFAULTS, opened, parser, row, table
from movekin.evaluation.over_time import matches
from movekin.outcomes.repetitions import Repetitions
from movekin.windowing.bouts import Bouts
from movekin.windowing.excerpts import Excerpts

STILL = {"SelfBACK": ("sitting", "standing", "lying"), "PmatData": None}


def scored(study, model, cases, sets):
    """For each recording, its sets with the counts that they were given, and which rests were given one."""
    inference = study.infer(model, cases, DEFAULTS)
    for (person, recording), rows in cases.by_recording():
        bouts, own = inference.bouts[recording], sets.filter(person=person, recording=recording).sort("start")
        excerpts = Excerpts(study.data.signals, cases.start[rows], cases.number[rows])
        true = Bouts(*(own[name].to_numpy() for name in ("start", "end", "activity")), np.ones(len(own)))
        given, (one, other) = np.full((2, len(own)), np.nan), matches(true, bouts)
        counts = [Repetitions.of(each, bouts, excerpts).count for each in (model, replace(model, periods={}))]
        given[:, one] = np.array(counts)[:, other]
        labels = study.data.labels[person, recording]
        rests = labels[labels.activity == "rest"]
        counted = np.isin(np.arange(len(rests)), rests.holding((bouts.start + bouts.end)[counts[0] > 0] / 2))
        yield own.with_columns(pl.DataFrame(given.T, ["count", "no prior"], nan_to_null=True)), counted


def scores(sets, column="count"):
    error = (pl.col(column) - pl.col("repetitions")).abs()
    means = sets.select(a=error.mean(), b=error.filter(pl.col("repetitions") != 10).mean()).row(0)
    found, close = sets.select(a=error.is_not_null().mean(), b=(error <= 1).fill_null(False).mean()).row(0)
    return len(sets), 100 * found, *(f"{mean:.2f}" for mean in means), 100 * close


def as_exercises(study, model, classes):
    """Whether each labelled bout of these classes would get a count, were it taken for a taught exercise."""
    found = []
    for name, rows in study.windows.by_recording():
        bouts = study.data.labels[name]
        bouts = bouts[np.isin(bouts.activity, classes)] if classes else bouts
        excerpts = Excerpts(study.data.signals, study.windows.start[rows], study.windows.number[rows])
        found += list(
            Repetitions.of(model, replace(bouts, activity=np.full(len(bouts), "")), excerpts).count > 0
        )
    return len(found), 100 * np.mean(found)


def main():
    given = parser(__doc__).parse_args()
    study, sets = opened(given.data, "uLift", whole_only=False), pl.read_csv(given.data / "ulift/sets.csv")
    folds, people = study.held_out(given.folds or 5), sorted(set(sets["person"]))
    found, rests = zip(*(each for fold in folds for each in scored(study, *fold, sets)), strict=True)
    sets, rests = pl.concat(found), np.concatenate(rests)
    table("People", "Sets", "Found, %", "Mean error", "On sets not of ten", "Found and within one, %")
    row("all", *scores(sets))
    row("those it was tuned on", *scores(sets.filter(pl.col("person").is_in(people[::2]))))
    row("the others", *scores(sets.filter(pl.col("person").is_in(people[1::2]))))
    row("all, with no prior", *scores(sets, "no prior"))
    for (activity,), own in sets.sort("activity").group_by("activity", maintain_order=True):
        row(activity, *scores(own))
    table("What does not repeat", "Bouts", "Given a count, %")
    row("uLift's rest, as recognised", len(rests), 100 * rests.mean())
    row("uLift's rest, taken for an exercise", *as_exercises(study, folds[0][0], ["rest"]))
    for name, classes in STILL.items():
        row(
            f"{name}'s postures, taken for exercises",
            *as_exercises(opened(given.data, name), folds[0][0], classes),
        )


if __name__ == "__main__":
    main()
