import numpy as np
import pytest

from movekin.model.personal.orientation import HALF_VOTE, SAMPLED, choose


def chosen(days, weight):
    """When, on each day, some windows of three activities fit best under orientation 5."""
    spells, activities, _ = np.indices((days, 3, SAMPLED)).reshape(3, -1)
    distances = np.where(np.arange(48) == 5, 1.0, 4.0) * np.ones((len(spells), 1))
    return choose(distances, activities, spells, days, np.full(len(spells), weight), HALF_VOTE).orientations


@pytest.mark.parametrize("days", [1, 30])
@pytest.mark.parametrize(("weight", "orientation"), [(0.0, 0), (0.05, 0), (0.9, 5)])
def test_clear_activities_turn_a_device_and_no_number_of_days_of_look_alikes_does(days, weight, orientation):
    assert chosen(days, weight).tolist() == [orientation] * days
