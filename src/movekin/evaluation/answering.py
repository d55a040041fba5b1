"""A model's answers for some people's windows in each setting, as `predict` would give them."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from movekin.evaluation.maps import Map
from movekin.evaluation.repetitions import Counted, Sets
from movekin.features.cases import Cases, among
from movekin.model.answers import Answers, Switches
from movekin.model.casebase import CaseBase
from movekin.model.inference import Inference, infer, infer_upright
from movekin.model.live import OnlineInference
from movekin.model.model import Model
from movekin.model.personal.person import Personal
from movekin.model.personal.support_set import taught
from movekin.outcomes.repetitions import count_repetitions
from movekin.windowing.bouts import Bouts
from movekin.windowing.signals import Signals

COLD, ADAPTED, TAUGHT = "cold", "adapted", "taught"
SMOOTHED, SOME = ", smoothed", ", some classes"
DEFAULTS, STREAM = "all defaults", "stream"
ALONE = Switches(adapt=False, smooth=False, unknown=False)
UNORDERED = Switches(smooth=False, unknown=False)
MAPPED = 80  # windows of each person
MISSING = 1 / 3  # of a person's classes, in the settings with only some


@dataclass
class FoldAnswers:
    """For the windows of a fold's people, in the order of the study. "" is no answer."""

    activity: dict[str, np.ndarray] = field(default_factory=dict)  # by setting
    confidence: dict[str, np.ndarray] = field(default_factory=dict)
    bouts: list[tuple[str, str, str, Bouts]] = field(default_factory=list)  # setting, person and recording
    sets: list[tuple[str, str, Sets]] = field(default_factory=list)  # person and recording
    maps: list[Map] = field(default_factory=list)

    def put(self, setting: str, rows: np.ndarray, activity: np.ndarray, confidence: np.ndarray) -> None:
        """`rows` is a mask over all of the fold's windows."""
        self.activity.setdefault(setting, np.full(len(rows), "", object))[rows] = activity
        self.confidence.setdefault(setting, np.zeros(len(rows)))[rows] = confidence


@dataclass(frozen=True, eq=False)
class Answering:
    """The same for the model of a fold and for one that the user gives."""

    windows: Cases  # everyone's
    signals: Signals
    shots: Cases  # everyone's first labelled windows
    continuous: bool  # also answer with smoothing
    defaults: bool  # also answer with `unknown` on, which needs a calibrated model
    seed: int
    counted: Counted = field(default_factory=dict)
    unnamed: Collection[str] = ()  # the people who go by the name of their file

    def __call__(self, model: Model, people: tuple[str, ...]) -> FoldAnswers:
        windows, fold = self.windows[among(self.windows.person, people)], FoldAnswers()
        for person in people:
            own = np.flatnonzero(windows.person == person)
            for setting, (rows, answers) in self._answer(model, windows[own], fold).items():
                answered = np.zeros(len(windows), bool)
                answered[own[rows]] = True
                fold.put(setting, answered, answers.activity, answers.confidence)
        return fold

    def _answer(self, model: Model, cases: Cases, fold: FoldAnswers) -> dict[str, tuple[np.ndarray, Answers]]:
        person, signals = cases.person[0], self.signals
        untaught, every = Personal.of(model, person, person not in self.unnamed), np.arange(len(cases))
        windows = untaught.embed(cases)
        cold, adapted = (infer(untaught, windows, signals, switches) for switches in (ALONE, UNORDERED))
        found = {COLD: cold, ADAPTED: adapted}
        if len(self.shots):
            shots = self.shots[self.shots.person == person]
            examples = CaseBase(shots.features, shots.label, shots.person, shots.recording, shots.recording)
            shown = Personal.of(taught(model, examples), person) if len(shots) else untaught
            found[TAUGHT] = infer(shown, shown.embed(cases), signals, UNORDERED)
        if self.continuous:
            found[COLD + SMOOTHED] = infer_upright(cold.upright, replace(ALONE, smooth=True))
            found[ADAPTED + SMOOTHED] = infer_upright(adapted.upright, replace(UNORDERED, smooth=True))
        if self.defaults:
            found[DEFAULTS] = infer(untaught, windows, signals, Switches(smooth=self.continuous))
        for setting in (ADAPTED, DEFAULTS) if self.continuous else ():
            fold.bouts += [(setting, person, *recording) for recording in found[setting].bouts.items()]
        if person in self.counted:
            whole = found[DEFAULTS] if self.continuous else infer(untaught, windows, signals, Switches())
            for recording, repetitions in count_repetitions(whole, self.counted[person]).items():
                fold.sets.append((person, recording, Sets(whole.bouts[recording], repetitions.count)))
        fold.maps.append(_map(cold, adapted))

        answers = {setting: (every, inference.answers) for setting, inference in found.items()}
        if len(some := some_classes(cases, self.seed)):
            answers[COLD + SOME] = some, Answers(*(column[some] for column in cold.answers))
            answers[ADAPTED + SOME] = some, infer(untaught, windows[some], signals, UNORDERED).answers
        online = OnlineInference(untaught, replace(UNORDERED, smooth=self.continuous))
        pushes = [
            online.push(cases.part(rows), signals[cases.number[rows]])
            for rows in np.array_split(every, len(every) // 1024 + 1)
        ]
        return answers | {STREAM: (every, Answers.join(pushes))}


def some_classes(cases: Cases, seed: int) -> np.ndarray:
    """One person's labelled windows, less those of a random third of their classes."""
    rng = np.random.default_rng([seed, zlib.crc32(cases.person[0].encode())])
    classes = rng.permutation(sorted(set(cases.label) - {""})).tolist()
    return np.flatnonzero(among(cases.label, classes[int(np.ceil(MISSING * len(classes))) :]))


def _map(cold: Inference, adapted: Inference) -> Map:
    recogniser, labelled = cold.classifier.personal.model.recogniser, np.flatnonzero(cold.windows.label != "")
    sample = labelled[:: len(labelled) // MAPPED + 1]
    before, after = cold.windows[sample], adapted.windows[sample]
    moved = Map.moved(adapted.classifier.adaptation, after.points, after.cold)
    return Map(
        recogniser.names, recogniser.population.means, before.person, before.label, before.points, moved
    )
