import zlib

import numpy as np

import bg
from bg.engine.board import turned
from bg.evaluation.outcomes import possible
from bg.nn import encodings
from bg.nn.encodings import EXTENDED, RAW
from tests.helpers import played_turns, position


def contact_inputs(place):
    """The contact inputs of the side on roll, by name."""
    counts = EXTENDED.counts(place.board[None])[0, encodings._CONTACT_START :]
    return dict(zip(encodings._CONTACT, counts.tolist(), strict=False))


def test_raw_inputs_are_td_gammons():
    boards, _ = played_turns()
    expected = []
    for side in (0, 1):
        points = boards[:, side, 1:25]
        expected += [points == 1, points >= 2, points >= 3, np.maximum(points - 3, 0) / 2]
    for side in (0, 1):
        on_roll = np.full((len(boards), 1), side == 0)
        expected += [boards[:, side, 25:26] / 2, boards[:, side, :1] / 15, on_roll]
    assert RAW.size == 198
    np.testing.assert_allclose(RAW.counts(boards) * RAW.scales, np.hstack(expected), rtol=1e-6)


def test_extended_inputs_begin_with_the_raw_ones():
    boards, _ = played_turns()
    assert (EXTENDED.counts(boards)[:, : RAW.size] == RAW.counts(boards)).all()


def test_a_side_has_the_same_inputs_whether_or_not_it_is_on_roll():
    boards, _ = played_turns()
    start = encodings._CONTACT_START
    size = len(encodings._CONTACT)
    on_roll = EXTENDED.counts(boards)[:, start : start + size]
    assert (on_roll == EXTENDED.counts(turned(boards))[:, start + size : start + 2 * size]).all()


def test_shots_at_a_blot_six_away():
    place = position({13: 1}, {18: 1, 1: 2})
    inputs = contact_inputs(place)
    assert inputs["throws that hit"] == 17
    assert inputs["pips the hits would cost, times 8"] == 17 * 7 * 8 // 36
    by_point = EXTENDED.counts(place.board[None])[0, -24:]
    assert by_point.tolist() == [17 * (point == 7) for point in range(1, 25)]


def test_against_five_closed_points_25_throws_stay_on_the_bar():
    place = position({25: 1, 6: 2}, dict.fromkeys(range(2, 7), 2))
    assert contact_inputs(place)["throws with no move"] == 25
    inputs = contact_inputs(place.turned())
    assert inputs["closed home points, squared"] == inputs["longest prime, squared"] == 25


def test_nothing_gets_past_a_full_prime():
    inputs = contact_inputs(position({22: 1}, dict.fromkeys(range(4, 10), 2)))
    assert inputs["throws that free the rearmost checker"] == 0


def test_a_race_has_no_contact_inputs():
    assert not any(contact_inputs(position({8: 5, 6: 5}, {9: 1, 3: 4})).values())


def test_the_extended_encoding_never_changes():
    """Stored models depend on it: a new input belongs in a new encoding."""
    ids = ["4HPwATDgc/ABMA", "27Y5AADg8+ADQA", "APD/BwAA8P8HAA"]
    places = [bg.Position.from_id(text) for text in ids]
    plays = [
        play for place in places for play in place.legal_plays((4, 4)) + place.legal_plays((6, 1))
    ]
    boards = np.array(sorted((play.after.board for play in plays), key=np.ndarray.tobytes))
    assert zlib.crc32(EXTENDED.counts(boards).tobytes() + EXTENDED.scales.tobytes()) == 2481078596


def test_gammons_that_can_no_longer_happen_are_ruled_out():
    def chances(on_roll, waiting):
        return possible(position(on_roll, waiting).board[None])[0].astype(int).tolist()

    assert chances({24: 15}, {24: 15}) == [1, 1, 1, 1, 1, 1]
    assert chances({6: 14}, {24: 15}) == [1, 1, 1, 1, 0, 0]
    assert chances({6: 15}, {18: 15}) == [1, 1, 0, 1, 1, 0]
    assert chances({3: 2}, {19: 15}) == [1, 1, 1, 1, 0, 0]
