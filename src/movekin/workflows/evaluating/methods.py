"""The methods that are compared: movekin's own by name, and the user's scikit-learn estimators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import packages_distributions
from typing import Any

from movekin.errors import InputError
from movekin.learners.methods import METHODS, make_learners
from movekin.learners.protocol import Learner
from movekin.workflows.train import features_for, split_options


@dataclass(frozen=True)
class Builtin:
    method: str
    learner: Learner
    features: str

    @property
    def settings(self) -> str:
        return repr(self.learner)

    @property
    def libraries(self) -> list[str]:
        return ["torch"] * METHODS[self.method].needs_torch


@dataclass(frozen=True)
class Estimator:
    estimator: Any
    features: str
    raw: bool  # it takes the signal

    @property
    def settings(self) -> str:
        return " ".join(repr(self.estimator).split())

    @property
    def libraries(self) -> list[str]:
        package = type(self.estimator).__module__.partition(".")[0]
        return ["scikit-learn", *([] if package == "sklearn" else packages_distributions().get(package, []))]


Method = Builtin | Estimator


def by_name(method: Any) -> dict[str, Any]:
    """Unless a dict names them, movekin's methods go by their own names, and estimators by their class's."""
    if isinstance(method, Mapping):
        if strange := [name for name in method if not isinstance(name, str) or not name]:
            raise InputError(f"A method cannot be called {strange[0]!r}. Give each a name, as text.")
        return dict(method)
    named: dict[str, Any] = {}
    for each in method if isinstance(method, list | tuple) else [] if method is None else [method]:
        name = each if isinstance(each, str) else getattr(each, "__name__", type(each).__name__)
        if named.setdefault(name, each) != each:
            raise InputError(
                f"Two methods would be called {name}. Name each, as in method={{'a': ..., 'b': ...}}."
            )
    return named


def choose_methods(
    method: dict[str, Any],
    raw: str | Sequence[str] | None,
    any_orientation: bool,
    seed: int,
    options: dict[str, Any],
) -> dict[str, Method]:
    """By the name under which each is scored. `options` are those of learning."""
    method = method or {"default": "default"}
    builtin = [each for each in method.values() if isinstance(each, str)]
    on_signal = [raw] if isinstance(raw, str) else raw or []
    for name in (name for name in on_signal if isinstance(method.get(name, ""), str)):
        raise InputError(
            f"raw= names '{name}', which is no estimator in method=. Correct it, or leave it out."
        )
    for option in () if builtin else options.keys() - {"features"}:
        raise InputError(
            f"{option}= is for movekin's own methods. Set it on your estimator, or leave it out."
        )
    learning, _ = split_options(options, seed, builtin)
    learners = make_learners(builtin, **learning) if builtin else {}
    shared = features_for(
        make_learners(["default"], features=options.get("features"))["default"], any_orientation
    )
    methods: dict[str, Method] = {
        name: Builtin(each, learners[each], features_for(learners[each], any_orientation))
        if isinstance(each, str)
        else _estimator(name, each, shared, name in on_signal, seed)
        for name, each in method.items()
    }
    if shared != "default" and all(isinstance(each, Estimator) and each.raw for each in methods.values()):
        raise InputError("features= and any_orientation= do nothing to raw windows. Leave them out.")
    return methods


def _estimator(name: str, estimator: Any, features: str, raw: bool, seed: int) -> Estimator:
    from movekin.evaluation.estimators import seeded, takes_series  # scikit-learn is slow to import

    if isinstance(estimator, type) or not all(
        hasattr(estimator, a) for a in ("fit", "predict", "get_params")
    ):
        raise InputError(
            f"The method '{name}' is not a scikit-learn classifier. Give an instance with fit, predict and "
            "get_params, as in RandomForestClassifier(), or the name of one of movekin's methods."
        )
    return Estimator(seeded(estimator, seed), features, raw or takes_series(estimator))
