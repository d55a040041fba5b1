"""Recognise activities and postures from body sensors in people never seen before.

Each command of the command line is the function of the same name here. They are imported on first use, so
that `movekin --help` and `predict` do not wait for libraries that only training needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from movekin.arguments import checked
from movekin.errors import InputError

if TYPE_CHECKING:
    from movekin.discovery.estimators import SharedClusters
    from movekin.example import demo
    from movekin.learners.estimators import MetricClassifier
    from movekin.model.model import Model
    from movekin.model.storage.file import load, save
    from movekin.report.pages import draw
    from movekin.workflows.discover import discover
    from movekin.workflows.evaluate import evaluate
    from movekin.workflows.export import export
    from movekin.workflows.inspect import inspect
    from movekin.workflows.name import name
    from movekin.workflows.predict import predict
    from movekin.workflows.stream import stream
    from movekin.workflows.teach import teach
    from movekin.workflows.train import train
    from movekin.workflows.windows import windows

__version__ = "0.2.0"
_HOMES = {
    "demo": "example",
    "MetricClassifier": "learners.estimators",
    "Model": "model.model",
    "SharedClusters": "discovery.estimators",
    "load": "model.storage.file",
    "save": "model.storage.file",
    "draw": "report.pages",
    "discover": "workflows.discover",
    "name": "workflows.name",
    "evaluate": "workflows.evaluate",
    "export": "workflows.export",
    "inspect": "workflows.inspect",
    "predict": "workflows.predict",
    "stream": "workflows.stream",
    "teach": "workflows.teach",
    "train": "workflows.train",
    "windows": "workflows.windows",
}
__all__ = [
    "InputError",
    "MetricClassifier",
    "Model",
    "SharedClusters",
    "demo",
    "discover",
    "draw",
    "evaluate",
    "export",
    "inspect",
    "load",
    "name",
    "predict",
    "save",
    "stream",
    "teach",
    "train",
    "windows",
]


def __getattr__(attribute: str) -> Any:
    if attribute not in _HOMES:
        raise AttributeError(f"module 'movekin' has no attribute {attribute!r}")
    found = getattr(import_module(f"movekin.{_HOMES[attribute]}"), attribute)
    if not isinstance(found, type):
        found = checked(found)
        found.__module__ = __name__  # where pickle will look for it
    return globals().setdefault(attribute, found)


def __dir__() -> list[str]:
    return __all__
