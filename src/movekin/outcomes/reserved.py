"""The names of movekin's own rows, which no class may share."""

import numpy as np

from movekin.model.model import DECLINED
from movekin.vocabulary.spelling import key_of

MISSING = "missing"
RESERVED = (*DECLINED, MISSING)


def class_name(label: str) -> str:
    """The label itself, unless it is reserved, in any letter case. `not_worn` is a name of its own."""
    return f"{key_of(label)} (labelled)" if key_of(label) in RESERVED and "_" not in label else label


def class_names(labels: np.ndarray) -> np.ndarray:
    names = {label: class_name(label) for label in set(labels.tolist())}
    return np.array([names[label] for label in labels.tolist()], object)
