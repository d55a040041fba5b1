"""What `predict` tells its user about a person and about each of their recordings."""

from collections.abc import Sequence

import numpy as np

from movekin.features.orientations import turnable
from movekin.model.inference import Inference
from movekin.model.model import DECLINED, NOT_WORN, UNKNOWN
from movekin.model.screening import NAMED
from movekin.notes import Note, counted, info, listing, warning
from movekin.recordings.block import Account
from movekin.vocabulary.sensor import Kind
from movekin.windowing.condition import Condition

NOTABLE_DOUBT = 1 / 3
NOTABLE_MINUTES = 5


def on_person(inference: Inference, accounts: Sequence[Account]) -> list[Note]:
    """How the devices were worn, and what was taught. Recordings are named by their place in `accounts`."""
    personal, spells, person = inference.classifier.personal, inference.upright.spells, accounts[0].person
    devices, notes = turnable(personal.model.recipe), []
    firsts = np.unique(spells.number, return_index=True)[1]
    for device, choice, stated in zip(
        devices, spells.choices, inference.classifier.switches.stated(len(devices)), strict=True
    ):
        for way in np.unique(choice.orientations[choice.orientations > 0]) if stated is None else ():
            rows = firsts[choice.orientations == way]
            own = [
                (accounts[int(inference.windows.recording[row])], inference.windows.start[row])
                for row in rows
            ]
            when = listing(
                [f"{account.recording} from {account.clock.say(start)}" for account, start in own], 3
            )
            when = "" if len(rows) == len(firsts) else f" in {when}"
            notes.append(warning(f"{person}: {device.describe(way)}{when}, which was corrected."))
        if choice.doubt > NOTABLE_DOUBT:
            names, axes = listing(s.name for s in device.sensors), device.sensors[0].kind == Kind.AXES
            remedy = f", or --axes {device.spelled(choice.rival)} if that is how it was worn" * axes
            text = "but too few activities show it to be sure, so confidence is lowered"
            notes.append(
                warning(f"{person}: {names} may lie another way, {text}. Give more recordings{remedy}.")
            )
    if personal.own.any():
        notes.append(info(f"{person}: using {counted(personal.own.sum(), 'taught example')}."))
    return notes


def on_recording(inference: Inference, account: Account, rows: slice) -> list[Note]:
    """Why much of it was declined."""
    declined, condition = inference.answers.declined[rows], inference.windows.condition[rows]
    name = (
        account.recording if account.recording == account.person else f"{account.person}, {account.recording}"
    )
    if not inference.classifier.switches.unknown:
        guessed = counted(int(np.sum(declined != NAMED)), "window")
        text = f"{name}: guessed, with confidence 0, at {guessed} of a faulty, empty or unworn sensor."
        return [warning(text)] if (declined != NAMED).any() else []
    notes, unknown = [], declined == DECLINED.index(UNKNOWN)
    moving = np.sum((declined == DECLINED.index(NOT_WORN)) & (condition == Condition.SOUND))
    if (minutes := moving * (inference.classifier.personal.model.recipe.step or 0) / 60) > NOTABLE_MINUTES:
        text = f"{minutes:.0f} minutes of movement between periods of non-wear count as not worn, as in GGIR"
        notes.append(warning(f"{name}: {text}. --non-wear 0 keeps them."))
    if unknown.sum() > np.sum(declined == NAMED):
        why = (
            "A channel is dead, or values are missing. See `movekin inspect`."
            if np.mean(condition[unknown] == Condition.FAULTY) > 0.5
            else "That is usual for an ordinary day. If they are activities that the model knows, check the "
            "sensors' placement, orientation and --unit."
        )
        notes.append(warning(f"{name}: {unknown.mean():.0%} of the windows are unknown. {why}"))
    return notes
