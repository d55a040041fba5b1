from movekin.vocabulary.read_options import ReadOptions


def test_each_sensor_gets_the_unit_given_for_what_it_measures():
    options = ReadOptions.of(unit="acc=g,gyro=deg/s,mag=uT")
    sensors = ["wrist", "wrist_acc", "wrist_gyro", "wrist_mag"]
    assert [options.unit_of(sensor) for sensor in sensors] == ["g", "g", "deg/s", "uT"]


def test_a_time_zone_may_be_typed_in_any_case():
    assert ReadOptions.of(timezone="america/new york").timezone == "America/New_York"
