import pytest

from bg.engine.board import BAR, OFF
from bg.errors import IllegalPlayError
from bg.play import steps
from bg.tui.screen.board.picker import Picker
from bg.tui.screen.board.scene import Layout
from tests.play.helpers import game_at


def test_with_a_checker_on_the_bar_any_pick_selects_the_bar():
    session = game_at({BAR: 1, 13: 2}, {6: 2}, (6, 1))
    assert {steps.pick(session.turn, point) for point in range(BAR + 1)} == {BAR}
    picker = Picker(session)
    picker.point_at(13)
    assert (picker.picked, picker.landings) == (BAR, {24, 18})
    with pytest.raises(IllegalPlayError, match="bar/19 is blocked"):
        picker.point_at(19)
    with pytest.raises(IllegalPlayError, match="enter from the bar first"):
        picker.point_at(13)


def test_the_cursor_reaches_every_checker_that_can_move():
    picker = Picker(game_at({24: 1, 13: 1, 8: 1}, {4: 2}, (2, 1)))
    layout = Layout(3, 1, 6)
    seen = []
    for key in ("right", "right", "right", "right", "left", "down"):
        picker.steer(key, layout)
        seen.append(picker.cursor)
    assert seen == [24, 8, 13, 24, 13, 8]


def test_a_click_finds_each_point_with_home_on_either_side():
    for layout in (Layout.fitting(w, 40, left) for w in (60, 90) for left in (False, True)):
        places = [layout.place(point) for point in range(26)]
        assert [layout.point_at(p.x, layout.row(p, 0)) for p in places] == list(range(26))
        assert (places[OFF].x < places[1].x < places[12].x) == layout.home_left
