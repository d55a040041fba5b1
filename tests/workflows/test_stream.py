import numpy as np
import polars as pl
import pytest
from made_study import CLASSES, NEW, RATE, day, table, truth

import movekin
from movekin.learners.sampling import SAMPLE


def streamed(model, text, size=4096):
    live = movekin.stream(model)
    pieces = [text[at : at + size] for at in range(0, len(text), size)]
    return [answer for piece in pieces for answer in live.push(piece)] + live.finish()


def test_a_window_is_answered_with_its_last_sample_in_predicts_fields(model):
    live, recording = movekin.stream(model), day().drop("activity")
    assert live.push(recording[: 5 * RATE - 1]) == []
    (answer,) = live.push(recording[5 * RATE - 1])
    assert list(answer) == movekin.predict(model, recording).windows.columns
    assert (answer["start"], answer["end"], answer["activity"]) == (0, 5, "lie")


def test_answers_depend_on_neither_the_pieces_nor_the_future(model):
    text = day().write_csv()
    answers = streamed(model, text)
    assert [answer["activity"] for answer in answers] == truth()
    for other in (streamed(model, text, size=10**7), streamed(model, day()[:3000].write_csv(), size=333)):
        assert [a["confidence"] for a in other] == pytest.approx(
            [a["confidence"] for a in answers[: len(other)]], abs=1e-3
        )


def test_it_starts_afresh_for_the_next_person(model):
    first = table([20]).with_columns(-pl.col("y", "z"))
    after = streamed(model, pl.concat([first, table([21])]).write_csv())[48:]
    assert after == streamed(model, table([21]).write_csv())


def test_it_learns_that_the_sensor_is_upside_down(model, caplog):
    turned = day(NEW, CLASSES * 3, 30).with_columns(-pl.col("x", "y"))
    assert [answer["activity"] for answer in streamed(model, turned.write_csv())][-24:] == truth(CLASSES, 30)
    assert caplog.text.count("turned 180 degrees about z") == 1


def test_it_starts_afresh_once_a_seat_has_stood_empty():
    rng = np.random.default_rng(0)

    def seat(person, posture, rows=30):
        shares = rng.normal({"left": [6, 4, 6, 4], "right": [4, 6, 4, 6]}[posture], 1.2, (rows, 4))
        return pl.DataFrame(50 * shares, list("abcd")).with_columns(person=person, posture=pl.lit(posture))

    model = movekin.train(
        pl.concat(seat(p, side) for p in range(5) for side in ("left", "right")), window="frame"
    )
    first, second = (pl.concat([seat(9, "left"), seat(9, "right")]).select(list("abcd")) for _ in range(2))

    def confidences(*parts):
        return [answer["confidence"] for answer in streamed(model, pl.concat(parts).write_csv())][-60:]

    assert confidences(first, first[:10] * 0, second) == confidences(second)
    assert confidences(first, second) != confidences(second)


def test_a_bad_line_is_reported_and_passed_over(model, caplog):
    lines = day().drop("activity").write_csv().splitlines(keepends=True)
    lines.insert(700, "battery low!\n")
    assert [answer["activity"] for answer in streamed(model, "".join(lines))] == truth()
    assert "701" in caplog.text


def test_nor_does_the_sample_of_a_long_stream_depend_on_the_pieces(model):
    rows, samples = day(NEW, CLASSES, 1200).drop("activity"), []
    for size in (len(rows), 4321):
        live = movekin.stream(model)
        assert sum(len(live.push(piece)) for piece in rows.iter_slices(size)) > SAMPLE
        samples.append(live._online.sample[0].start.tolist())
    assert samples[0] == samples[1]
    assert len(samples[0]) == SAMPLE


def test_what_it_remembers_is_bounded(model):
    live = movekin.stream(model)
    assert len(live.push(day(NEW, CLASSES, 1000).drop("activity"))) == 800
    assert sum(map(len, live._online.sample)) < SAMPLE + 200
