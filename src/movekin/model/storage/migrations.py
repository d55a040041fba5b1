"""From the records of each released format to those of the next. They know nothing of today's classes."""

from collections.abc import Callable
from typing import Any

import numpy as np

Record = dict[str, Any]


def _tagged(tag: str, old: Record, **renamed: str) -> Record:
    """The record with a tag, and with each `new="old"` key too."""
    return old | {"type": tag} | {new: old[key] for new, key in renamed.items()}


def _from_1(model: Record) -> Record:
    """Format 1 named everything as the code then did, and had the first version of the features."""
    tags = {
        "Dense": "dense",
        "Relu": "relu",
        "Convolution": "convolution",
        "Pool": "max pool",
        "Rescale": "rescale",
        "UnitLength": "unit length",
        "Linear": "linear scorer",
        "Neighbours": "nearest neighbours",
        "Attention": "attention",
        "Dictionary": "dictionary",
    }

    def retagged(old: Record) -> Record:
        return _tagged(tags[old["type"]], old)

    def layers(old: Record) -> Record:
        return {"type": "layers", "layers": [retagged(layer) for layer in old["layers"]]}

    recipe, recogniser, assigner = model["recipe"], model["recogniser"], model["assigner"]
    novelty = model["novelty"]
    if assigner and assigner["type"] == "Atlas":
        assigner |= {"type": "centroid assigner", "slow_features": layers(assigner["steady"])}
    elif assigner:
        assigner = retagged(assigner)
    metric = {
        "type": "metric",
        "embedding": layers(recogniser["metric"]["embedding"]),
        "scorer": retagged(recogniser["metric"]["scorer"]),
    }
    return _tagged("model", model) | {
        "feature_set": _tagged("feature set", recipe, name="features")
        | {"version": 1, "sensors": [_tagged("sensor", sensor) for sensor in recipe["sensors"]]},
        "read_options": _tagged("read options", model["reading"]),
        "recogniser": _tagged("recogniser", recogniser, subclasses="names")
        | {
            "metric": metric,
            **{"perceptron": None, "perceptron_outputs": [], "perceptron_share": 0.0, "discriminant": None},
            "projection": retagged(recogniser["projection"]),
            "random_effects": _tagged(
                "random effects", recogniser["population"], shift_variance="shift", class_variance="ways"
            ),
        },
        # Of its four distances, the second stays. It has no background, and no durations.
        "rejection": _tagged("rejection", novelty)
        | {
            "usual": novelty["usual"][:, 1],
            "margin": float(novelty["limits"][0, 1]),
            "thresholds": np.zeros(len(novelty["usual"])),
        },
        "bout_counts": {"type": "bout counts", "classes": [], "changes": np.zeros((0, 0))}
        | dict.fromkeys(("seconds", "bouts", "brief"), np.zeros(0)),
        "confidence": {
            route.replace("likeness", "adapted"): _tagged("isotonic curve", old)
            for route, old in model["confidence"].items()
            if not route.startswith("full mix")
        },
        "periods": {},
        "adapts": True,
        "trained_on": sorted(set(model["cases"]["person"])),  # it kept no other ids
        "cases": _tagged("cases", model["cases"]),
        "support": _tagged("cases", model["lessons"]),
        "assigner": assigner and assigner | {"space": layers(assigner["space"])},
    }


MIGRATIONS: dict[int, Callable[[Record], Record]] = {1: _from_1}


def migrated(model: Record, written: int) -> Record:
    """In the newest format, from the one that it was `written` in."""
    try:
        for version in range(written, max(MIGRATIONS) + 1):
            model = MIGRATIONS[version](model)
    except (LookupError, TypeError) as error:
        raise ValueError(f"it is no model of format {written}: {error!r}") from None
    return model
