import json

import numpy as np
import polars as pl
import pytest
from blobs import blobs
from made_files import write
from made_signals import body
from sklearn.metrics import adjusted_rand_score

import movekin
from movekin import InputError
from movekin.discovery.methods import METHODS
from movekin.discovery.udadil import dadil, udadil

RATE = 25
ACTIVITIES = {"lie": (0.2, 0.02, [1, 0, 0]), "run": (2.8, 0.9, [0, 1, 0]), "walk": (1.6, 0.3, [0, 0.8, 0.6])}
POSTURES = {"1": (4, 4), "2": (11, 4), "3": (8, 11)}
SEAT = {"grid": "16x16", "window": "frame"}


@pytest.fixture(autouse=True)
def brief_dictionary(monkeypatch):
    monkeypatch.setattr(udadil, "VISITS", 3)
    monkeypatch.setattr(dadil, "BATCH", 24)


def moving(person, activity, seconds=60):
    hertz, size, gravity = ACTIVITIES[activity]
    rng, time = np.random.default_rng([person, len(activity), int(hertz)]), np.arange(seconds * RATE) / RATE
    swing = size * np.sin(2 * np.pi * hertz * (1 + 0.02 * person) * time[:, None] + np.arange(3))
    return pl.from_numpy(gravity + swing + rng.normal(0, 0.03, swing.shape), ["x", "y", "z"])


def day(person):
    return pl.concat([moving(person, name).with_columns(activity=pl.lit(name)) for name in ACTIVITIES])


def sitting(person, posture, frames=20):
    rng = np.random.default_rng([person, int(posture)])
    frame = body(*np.add(POSTURES[posture], rng.normal(0, 0.3, 2)), shape=(16, 16)).ravel()
    return 1000 * frame / frame.max() * rng.normal(1, 0.02, (frames, 256))


def seat_table(people):
    tables = [
        pl.from_numpy(sitting(person, posture)).with_columns(person=person, posture=pl.lit(posture))
        for person in people
        for posture in POSTURES
    ]
    return pl.concat(tables).sample(fraction=1, shuffle=True, seed=0)


def feature_table(classes=3, people=4):
    features, labels, person = blobs(classes, people, each=12, columns=40)
    table = pl.from_numpy(features).with_columns(domain=pl.Series(person), label=pl.Series(labels))
    return table.sample(fraction=1, shuffle=True, seed=0)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for person in range(3):
        for activity in ACTIVITIES:
            write(folder / f"p{person}" / f"{activity}.csv", moving(person, activity))
    return folder


@pytest.fixture(scope="module")
def found(study):
    return movekin.discover(study, rate=RATE)


def test_it_chooses_the_number_and_says_where_to_find_each_cluster(found):
    assert found.scores.means() == (1, 1, 1)
    assert found.model.classes == ("0", "1", "2")
    for cluster in found.clusters:
        assert (cluster.share, cluster.windows) == (pytest.approx(1 / 3), {"p0": 12, "p1": 12, "p2": 12})
        assert sorted(example.person for example in cluster.examples) == ["p0", "p1", "p2"]
        for example in cluster.examples:
            assert cluster.label in example.recording
            [signal] = found.signals[example].values()
            recorded = moving(int(example.person[1]), cluster.label)[round(example.start * RATE) :][
                : len(signal)
            ]
            assert signal.std(0) == pytest.approx(recorded.to_numpy().std(0), rel=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_neither_labels_nor_file_boundaries_help(study, method):
    apart = movekin.discover(study, k=3, method=method, rate=RATE)
    joined = movekin.discover({f"p{p}": day(p) for p in range(3)}, k=3, method=method, rate=RATE)
    bare = movekin.discover(
        {f"p{p}": day(p).drop("activity") for p in range(3)}, k=3, method=method, rate=RATE
    )
    assert bare.scores is None
    assert bare.assignments.equals(joined.assignments)
    assert adjusted_rand_score(apart.assignments["cluster"], joined.assignments["cluster"]) == 1


@pytest.mark.parametrize("method", METHODS)
def test_labels_do_not_even_break_ties_where_the_cases_are_noise(method):
    table = pl.from_numpy(np.random.default_rng(0).normal(size=(90, 40))).with_columns(
        domain=pl.int_range(90) % 3, label=pl.int_range(90) // 30
    )
    labelled, bare = (movekin.discover(t, k=3, method=method) for t in (table, table.drop("label")))
    assert labelled.assignments.equals(bare.assignments)
    assert labelled.scores.means()[0] < 0.15  # the rows are in order of their labels, which is no evidence


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_gives_a_new_domain_the_same_ids(method, tmp_path):
    table = feature_table(classes=12)  # as text, "10" comes before "2"
    new = table.filter(pl.col("domain") == 3)
    found = movekin.discover(table.filter(pl.col("domain") < 3), tmp_path / "model", k=12, method=method)
    answers = movekin.predict(tmp_path / "model", new.drop("label"), unknown=False).windows["activity"]
    assert [found.scores.naming[int(cluster)] for cluster in answers] == new["label"].cast(str).to_list()


def test_naming_merges_and_predict_uses_the_names(found):
    ids = {cluster.label: cluster.name for cluster in found.clusters}
    model = movekin.name(found.model, {ids["run"]: "Moving", int(ids["walk"]): " moving "})
    model = movekin.name(model, {ids["lie"]: "still"})
    answers = movekin.predict(model, day(1).drop("activity"), rate=RATE).windows["activity"]
    assert answers.to_list() == ["still"] * 12 + ["Moving"] * 24


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({7: "a"}, "no cluster '7'. It has: 0, 1, 2"),
        ({0: " "}, "no name"),
        (dict.fromkeys("012", "a"), "Every"),
    ],
)
def test_a_mistaken_naming_is_refused(found, names, message):
    with pytest.raises(InputError, match=message):
        movekin.name(found.model, names)


@pytest.mark.parametrize("method", METHODS)
def test_an_empty_seat_takes_no_cluster_and_steers_nothing(method):
    def vacated(table):
        noise = np.random.default_rng(0).exponential(0.5, (60, 256)) * (np.arange(60) % 2)[:, None]
        return pl.concat(
            [table, pl.from_numpy(noise).with_columns(person=table["person"][0])], how="diagonal"
        )

    table, new = seat_table(range(3)), seat_table([3])
    plain, found = (movekin.discover(t, k=3, method=method, **SEAT) for t in (table, vacated(table)))
    assert found.declined == {"empty": 60}
    assert found.assignments.filter(pl.col("cluster") != "empty").equals(plain.assignments)
    answers = movekin.predict(found.model, vacated(new)).windows["activity"]
    assert answers[60:].to_list() == ["empty"] * 60
    assert answers[:60].equals(movekin.predict(found.model, new).windows["activity"])


def test_a_seat_that_was_always_empty_is_refused():
    table = pl.from_numpy(np.zeros((30, 256))).with_columns(person=pl.int_range(30) % 2)
    with pytest.raises(InputError, match=r"30 empty windows take no cluster.*there are 0"):
        movekin.discover(table, k=3, **SEAT)


def test_the_mats_json_export_is_read(tmp_path):
    for person in range(2):
        for posture in POSTURES:
            frames = sitting(person, posture).round().reshape(-1, 16, 16).tolist()
            data = [
                {"dateTime": f"2024-03-15T12:0{posture}:{at:02}.000", "pressureMatrix": frame}
                for at, frame in enumerate(frames)
            ]
            path = tmp_path / f"Subject_{person}" / "Posture_data" / f"Posture_{posture}.json"
            write(path, json.dumps({"pressureData": data}))
    found = movekin.discover(tmp_path, k=3, layout="seat", window="frame")
    assert found.scores.means() == (1, 1, 1)
    assert found.assignments["start"][0].startswith("2024-03-15T12:01:00")


@pytest.mark.parametrize("method", METHODS)
def test_one_person_with_a_case_for_each_cluster_gives_a_model_and_a_warning(method, caplog):
    table = feature_table(people=1).unique("label", maintain_order=True)
    found = movekin.discover(table, k=3, method=method)
    windows = movekin.predict(found.model, table, unknown=False).windows
    assert windows["activity"].to_list() == found.assignments["cluster"].to_list()
    assert windows["confidence"].is_finite().all()
    assert "only one person" in caplog.text


def test_no_output_replaces_a_recording(study):
    with pytest.raises(InputError, match="one of the inputs"):
        movekin.discover(study, assignments=study / "p0" / "run.csv", rate=RATE)


def test_the_commands_show_the_evidence_and_write_their_files(study, command, tmp_path):
    model, table = tmp_path / "model", tmp_path / "clusters.csv"
    options = "--rate", RATE, "--method", "udadil", "--assignments", table
    status, shown, _ = command("discover", study, "-o", model, *options)
    assert status == 0
    for part in "33.3%", "<- chosen", "atom 2", "ARI 1.000", f"movekin name {model} 0=NAME 1=NAME 2=NAME":
        assert part in shown
    assert pl.read_csv(table).columns == ["person", "recording", "start", "end", "cluster"]

    assert command("name", model, "0=a=b", "1=c", "2=c", "-o", model)[0] == 0
    assert movekin.load(model).classes == ("a=b", "c")
    for mistake, message in (["upright"], "not CLUSTER=NAME"), (["c=d", "c=e"], "named both"):
        status, _, error = command("name", model, *mistake, "-o", model)
        assert (status, message in error) == (2, True)


def test_the_signal_of_an_example_is_found_in_a_table_of_several_people():
    table = feature_table()
    found = movekin.discover(table, k=3)
    assert len(found.signals) == 9
    for example, signals in found.signals.items():
        [signal] = signals.values()
        own = table.filter(domain=int(example.person)).drop("domain", "label").to_numpy()
        assert (own == signal).all(axis=1).any()


def test_a_model_with_its_own_assigner_streams_and_is_taught_like_any_other():
    table = feature_table(classes=4)
    new = table.filter(pl.col("domain") == 3)
    found = movekin.discover(table.filter(pl.col("domain") < 3), k=4)
    assert found.model.assigner
    expected = movekin.predict(found.model, new, unknown=False).windows["activity"].to_list()
    live = movekin.stream(found.model, unknown=False)
    answers = [
        answer["activity"] for answer in live.push(pl.concat([new, new]).drop("label")) + live.finish()
    ]
    assert answers[len(new) :] == expected
    taught = movekin.teach(found.model, new.head(1).with_columns(label=pl.lit(expected[0])))
    assert movekin.predict(taught, new, unknown=False).windows["activity"].to_list() == expected


def workout(person):
    """Sets of each activity, and between them a wrist that moves and points anew every few seconds."""
    rng, parts = np.random.default_rng(person), []
    for activity in 2 * list(ACTIVITIES):
        parts.append(moving(person, activity, 30).with_columns(activity=pl.lit(activity)))
        for _ in range(8):
            down, time = rng.normal(size=3), np.arange(5 * RATE)[:, None] / RATE
            swing = rng.uniform(0.02, 0.5, 3) * np.sin(rng.uniform(1, 25, 3) * time + rng.uniform(0, 6, 3))
            signal = down / np.linalg.norm(down) + swing + rng.normal(0, 0.03, swing.shape)
            parts.append(pl.from_numpy(signal, ["x", "y", "z"]).with_columns(activity=pl.lit("rest")))
    return pl.concat(parts)


def test_what_lies_between_sets_is_other_in_the_study_and_in_the_next_person(command, tmp_path):
    study, model = tmp_path / "study", tmp_path / "model"
    for person in range(3):
        write(study / f"p{person}" / "day.csv", workout(person))
    options = "-o", model, "-k", 3, "--rate", RATE, "--layout", "{person}/{take}.csv"
    status, shown, _ = command("discover", study, *options, "--report", tmp_path / "report.html")
    assert status == 0
    # The sets have 108 windows, and one random swing resembles an activity.
    for part in "3 clusters in 109 windows", "In no cluster: 143 other", "other=rest", "2=NAME -o":
        assert part in shown
    answers = movekin.predict(model, workout(3).drop("activity"), rate=RATE).windows["activity"]
    assert adjusted_rand_score(answers, workout(3)["activity"][:: 5 * RATE]) > 0.8
    assert movekin.name(model, {0: "other"}).classes.count("other") == 1

    assert "3 clusters in 252 windows" in command("discover", study, *options, "--no-background")[1]
