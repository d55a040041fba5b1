"""What is recognised when the held-out people wear a device another way.

    python -m benchmarks.turned DATA_DIR [STUDY...]

A continuous study is scored by time right, with every default, and each recording is worn its own way. The
others are scored as `adapted`, and each person keeps to one way. "In a day" is each person's first workout of
uLift followed by three hours of SelfBACK's wrist, which are not scored.
"""

import zlib
from dataclasses import replace

import numpy as np

from benchmarks.continuous import recognised, scored
from benchmarks.held_out import ADAPTED, DEFAULTS, Study, accuracy, opened, parser, row, table
from movekin.evaluation.folds import continuous
from movekin.features.background import rotations
from movekin.features.cases import Cases
from movekin.features.orientations import turnable, turned_signal
from movekin.vocabulary.sensor import Kind
from movekin.windowing.signals import Signals

TILT = np.radians(20)
EVERYDAY = 3 * 720  # windows


def ways(study, apart):
    """Ways of altering a recording's signal, by name."""
    devices = turnable(study.recipe)

    def drawn(cases):
        return np.random.default_rng(zlib.crc32((cases.person[0] + cases.recording[0] * apart).encode()))

    def turned(mirrored):
        def alter(signal, cases):
            rng, wear = drawn(cases), []
            for device in devices:
                matrices = [
                    np.eye(len(axes))[np.abs(axes) - 1] * np.sign(axes) for axes in device.orientations
                ]
                wear.append(
                    rng.choice(
                        [at for at, m in enumerate(matrices) if at and (np.linalg.det(m) < 0) == mirrored]
                    )
                )
            return turned_signal(study.recipe, signal, wear)

        return alter

    def tilted(signal, cases):
        rng = drawn(cases)
        for device in devices:
            axis = rng.normal(size=(1, 3))
            signal = signal | {
                s.name: signal[s.name] @ rotations(TILT * axis / np.linalg.norm(axis)) for s in device.sensors
            }
        return signal

    axes = all(sensor.kind == Kind.AXES for sensor in study.recipe.sensors)
    return {"turned": turned(False), "mirrored": turned(True)} | (
        {"tilted by 20 degrees": tilted} if axes else {}
    )


def in_a_day(study, everyday):
    """With only each person's first recording, and then unlabelled windows of `everyday`."""
    signals, parts, rng = Signals(study.recipe), [], np.random.default_rng(0)
    for _, cases in study.windows.by_person():
        workout = cases[next(cases.by_recording())[1]]
        life = everyday.windows[rng.integers(len(everyday.windows) - EVERYDAY) :][:EVERYDAY]
        start = workout.end[-1] + study.recipe.step * np.arange(1, EVERYDAY + 1)
        names = {"person": workout.person[0], "recording": workout.recording[0], "label": ""}
        life = replace(
            life,
            start=start,
            end=start + study.recipe.window,
            **{column: np.full(EVERYDAY, name, object) for column, name in names.items()},
        )
        for part, source in ((workout, study), (life, everyday)):
            first = signals.add(source.data.signals[part.number])
            parts.append(replace(part, number=first + np.arange(len(part))))
    return Study(replace(study.data, signals=signals, windows=Cases.join(parts)))


def score(study, folds, switches):
    if switches.smooth:
        return scored(study, recognised(study, folds, switches))[0]
    people = dict(study.windows.by_person())
    return np.mean([accuracy(study.answer(m, people[c.person[0]], switches), c) for m, c in folds])


def main():
    given = parser(__doc__, ["uLift", "SelfBACK", "MEx mat"]).parse_args()
    table("Study", "Worn", "Not corrected", "Corrected")
    for name in given.studies:
        study = opened(given.data, name)
        folds, apart = study.held_out(given.folds or 5), bool(continuous(study.windows).any())
        searching = DEFAULTS if apart else ADAPTED
        trusting = replace(searching, axes=(0,) * len(turnable(study.recipe)))
        alterations = {"properly": lambda signal, cases: signal, **ways(study, apart)}
        trials = [(how, study, alter) for how, alter in alterations.items()]
        if name == "uLift":
            day = in_a_day(study, opened(given.data, "SelfBACK", sensors="wrist"))
            trials += [(f"{how}, in a day", day, alterations[how]) for how in ("properly", "turned")]
        for how, proper, alter in trials:
            worn = proper.altered(alter)
            row(name, how, score(worn, folds, trusting), score(worn, folds, searching))


if __name__ == "__main__":
    main()
