"""Which page shows which result."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from movekin.errors import InputError
from movekin.report.discovery import discovery_page
from movekin.report.document import Report
from movekin.report.evaluation import evaluation_page
from movekin.report.inspection import inspection_page
from movekin.report.prediction import prediction_page

if TYPE_CHECKING:
    from movekin.workflows.discovered import Discovery
    from movekin.workflows.evaluating.result import Evaluation
    from movekin.workflows.inspecting.study import Inspection
    from movekin.workflows.predict import Prediction


def draw(result: "Evaluation | Prediction | Discovery | Inspection") -> Report:
    """The report on what `evaluate`, `predict`, `discover` or `inspect` returned, to save or to show."""
    # By name, since importing the other workflows would make `predict` wait for SciPy.
    pages: dict[str, Callable[[Any], Report]] = {
        "Evaluation": evaluation_page,
        "Prediction": prediction_page,
        "Discovery": discovery_page,
        "Inspection": inspection_page,
    }
    if (kind := type(result).__name__) not in pages:
        raise InputError(
            f"A {kind.removesuffix('Description')} has no report. Give the result of evaluate, predict or "
            "discover, or of inspect on a study."
        )
    return pages[kind](result)
