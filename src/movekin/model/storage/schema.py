"""What a model file holds: records with stable tags and keys, whatever the code calls them.

To rename a class or an attribute, change only its side of this table. To change a tag, a key or what a value
means, raise FORMAT and add a migration.
"""

from typing import Any

import msgspec
import numpy as np

from movekin.discovery.shared.centroid_assigner import CentroidAssigner
from movekin.discovery.udadil.dictionary import Dictionary
from movekin.features.feature_set import FeatureSet
from movekin.learners import embedding, scorers
from movekin.learners.protocol import Metric
from movekin.model.casebase import CaseBase
from movekin.model.confidence import Curve
from movekin.model.hmm import BoutCounts
from movekin.model.model import Model
from movekin.model.personal.random_effects import RandomEffects
from movekin.model.recogniser import LinearSpace, Recogniser
from movekin.model.rejection import Rejection
from movekin.vocabulary.read_options import ReadOptions
from movekin.vocabulary.sensor import Sensor

FORMAT = 2
TAG = "type"

# tag: the class, and its keys. A key that differs from its attribute is written key=attribute.
RECORDS: dict[str, tuple[type, str]] = {
    "model": (
        Model,
        "feature_set=recipe read_options=reading method people recogniser rejection confidence "
        "trained_on empty_loads "
        "bout_counts periods adapts cases support assigner",
    ),
    "feature set": (FeatureSet, "name=features version sensors window step"),
    "sensor": (Sensor, "name kind channels rate unit grid gravity"),
    "read options": (ReadOptions, "layout time_column time_format label_column person_column header rate"),
    "recogniser": (
        Recogniser,
        "subclasses=names metric sharpness projection random_effects=population perceptron "
        "perceptron_outputs=outputs perceptron_share=share discriminant",
    ),
    "linear space": (LinearSpace, "projection random_effects=population"),
    "metric": (Metric, "embedding scorer"),
    "random effects": (RandomEffects, "means shift_variance=shift class_variance=ways mix"),
    "rejection": (Rejection, "centres precisions stuck usual margin thresholds"),
    "bout counts": (BoutCounts, "classes seconds bouts brief changes"),
    "isotonic curve": (Curve, "log_odds chance"),
    "cases": (CaseBase, "rows activity person recording time"),
    "layers": (embedding.Embedding, "layers"),
    "dense": (embedding.Dense, "weight bias"),
    "clip": (embedding.Clip, "limit"),
    "relu": (embedding.Relu, ""),
    "convolution": (embedding.Convolution, "weight bias"),
    "max pool": (embedding.Pool, "size filters"),
    "rescale": (embedding.Rescale, "scale shift"),
    "unit length": (embedding.UnitLength, ""),
    "linear scorer": (scorers.Linear, "weight bias"),
    "nearest neighbours": (scorers.Neighbours, "cases counts"),
    "attention": (scorers.Attention, "cases counts sharpness"),
    "centroid assigner": (
        CentroidAssigner,
        "space classes slow_features centres middle=grand_mean whitening gap=height",
    ),
    "dictionary": (Dictionary, "space classes atoms"),
}


def attributes(tag: str) -> dict[str, str]:
    """The attribute under each key of a record."""
    return {item.partition("=")[0]: item.rpartition("=")[2] for item in RECORDS[tag][1].split()}


def to_records(value: Any) -> Any:
    """A model, or any part of one, as plain containers, numbers, text and arrays."""
    for tag, (kind, _) in RECORDS.items():
        if type(value) is kind:
            return {TAG: tag} | {key: to_records(getattr(value, at)) for key, at in attributes(tag).items()}
    if isinstance(value, dict):
        return {key: to_records(item) for key, item in value.items()}
    return [to_records(item) for item in value] if isinstance(value, tuple | list) else value


def to_model(records: Any) -> Model:
    """Builds nothing but the classes in the table. Raises ValueError if the records do not fit them."""
    try:
        return msgspec.convert(_by_attribute(records), Model, dec_hook=lambda _, array: np.asarray(array))
    except (msgspec.ValidationError, LookupError, TypeError) as error:
        raise ValueError(f"it does not fit the schema: {error}") from None


def _by_attribute(value: Any) -> Any:
    if isinstance(value, list):
        return [_by_attribute(item) for item in value]
    if not isinstance(value, dict):
        return value
    if TAG not in value:
        return {key: _by_attribute(item) for key, item in value.items()}
    fields = {at: _by_attribute(value[key]) for key, at in attributes(value[TAG]).items()}
    return fields | {TAG: RECORDS[value[TAG]][0].__name__}  # by which msgspec tells the members of a union
