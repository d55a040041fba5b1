"""`stream` against `predict`, with every default, once ten minutes have passed.

    python -m benchmarks.streaming DATA_DIR [STUDY...]

A study in files of one activity each is cut into bouts of 10 to 60 s, which are shuffled and joined.
"""

from dataclasses import replace

import numpy as np

from benchmarks.held_out import DEFAULTS, accuracy, opened, parser, row, table
from movekin.evaluation.folds import continuous
from movekin.model.live import OnlineInference
from movekin.model.personal.person import Personal

SHORTEST, LONGEST = 10, 60  # seconds
SETTLED = 600


def shuffled(cases, step, rng):
    """One unbroken recording."""
    cuts = np.cumsum(rng.uniform(SHORTEST, LONGEST, len(cases)) // step).astype(int)
    bouts = np.split(
        np.arange(len(cases)), np.union1d(cuts[cuts < len(cases)], np.flatnonzero(~cases.follows))
    )
    cases = cases[np.concatenate([bouts[at] for at in rng.permutation(len(bouts))])]
    start = step * np.arange(len(cases))
    return replace(
        cases, recording=cases.person, start=start, end=start + cases.end - cases.start, follows=start > 0
    )


def scores(study, model, cases):
    live = OnlineInference(Personal.of(model, cases.person[0]), DEFAULTS).push(
        cases, study.data.signals[cases.number]
    )
    settled = np.arange(len(cases)) * study.recipe.step >= SETTLED
    return accuracy(live, cases, settled), accuracy(study.answer(model, cases, DEFAULTS), cases, settled)


def main():
    given, rng = parser(__doc__, ["SelfBACK", "HAPT"]).parse_args(), np.random.default_rng(0)
    table("Study", "`stream`", "`predict`")
    for name in given.studies:
        study = opened(given.data, name, whole_only=False)
        folds = [
            fold
            for fold in study.held_out(given.folds or 5)
            if len(fold[1]) * study.recipe.step > 1.1 * SETTLED
        ]
        if not continuous(study.windows).any():
            folds = [(model, shuffled(cases, study.recipe.step, rng)) for model, cases in folds]
        row(name, *np.mean([scores(study, *fold) for fold in folds], axis=0))


if __name__ == "__main__":
    main()
