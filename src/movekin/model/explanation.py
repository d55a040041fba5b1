"""Why a window was given its class: the runner-up, and the nearest stored cases."""

import numpy as np

from movekin.model.casebase import SHOWN
from movekin.model.inference import Inference


def explain(inference: Inference) -> dict[str, np.ndarray]:
    """Columns for the table of windows. For a window that was declined, the runner-up is the best class."""
    personal, points, answers = inference.classifier.personal, inference.windows.points, inference.answers
    classes, cases = np.array(personal.model.classes, object), personal.model.cases + personal.examples
    others = np.where(answers.activity[:, None] == classes, -1, answers.probabilities)
    columns = {
        "runner_up": classes[others.argmax(axis=1)],
        "strangeness": answers.strangeness.astype(float).round(3),
    }
    if not len(cases):  # a ready model stores none
        return columns
    found, similarity = cases.nearest(points, personal.model.recogniser.population.spread)
    for rank in range(min(SHOWN, len(cases))):
        for name in ("person", "recording", "time", "activity"):
            columns[f"case_{rank + 1}_{name}"] = getattr(cases, name)[found[:, rank]]
        columns[f"case_{rank + 1}_similarity"] = similarity[:, rank].round(3)
    return columns
