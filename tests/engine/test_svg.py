import re
from xml.etree import ElementTree

import pytest
from hypothesis import given

from bg.engine.stake import Stake
from bg.engine.svg import FAR, NEAR, arrow_shapes, board_shapes
from tests.engine.positions import BAR, any_position, position

LIGHT = "#f7f1e3"
DARK = "#23232b"


def shapes(picture, tag):
    return list(ElementTree.fromstring(picture).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def checkers(picture, fill):
    """The centres of one side's checkers on the points and the bar."""
    discs = [disc.attrib for disc in shapes(picture, "circle") if float(disc.get("r")) > 15]
    return [(float(disc["cx"]), float(disc["cy"])) for disc in discs if disc["fill"] == fill]


@given(any_position)
def test_every_checker_is_drawn_up_to_five_a_stack(before):
    picture = before._repr_svg_()
    for counts, fill in ((before.on_roll, LIGHT), (before.waiting, DARK)):
        assert len(set(checkers(picture, fill))) == sum(min(count, 5) for count in counts[1:])
        assert sum(slab.get("fill") == fill for slab in shapes(picture, "rect")) == counts[0]


def test_a_checker_stands_by_its_points_number():
    for point in range(1, BAR):
        picture = position({point: 1}, {BAR: 1})._repr_svg_()
        [(x, y)] = checkers(picture, LIGHT)
        [label] = [text for text in shapes(picture, "text") if text.text == str(point)]
        assert float(label.get("x")) == x
        assert abs(float(label.get("y")) - y) < 40
        assert (x > 250, y > 200) == (not 7 <= point <= 18, point <= 12)


def test_a_tall_stack_shows_its_count_and_the_legend_the_pips():
    texts = [text.text for text in shapes(position({6: 13}, {24: 2})._repr_svg_(), "text")]
    assert texts.count("13") == 2  # the point's number, and the stack
    assert {"78 pips, on roll", "2 pips"} <= set(texts)


def picture_of(parts):
    return f'<svg xmlns="http://www.w3.org/2000/svg">{"".join(parts)}</svg>'


def test_the_far_side_on_roll_changes_the_numbers_and_no_checker():
    before = position({6: 3, BAR: 1, 20: 2}, {8: 2, 3: 7})
    near = picture_of(board_shapes(before.board, Stake(2, owner=0)))
    far = picture_of(board_shapes(before.turned().board, Stake(2, owner=1), FAR))
    for fill in (LIGHT, DARK):
        assert checkers(near, fill) == checkers(far, fill)
    assert shapes(near, "rect")[-1].attrib == shapes(far, "rect")[-1].attrib  # the cube
    assert [text.text for text in shapes(far, "text")[:24]] == [str(n) for n in range(24, 0, -1)]


@pytest.mark.parametrize("die", range(1, 7))
def test_a_die_has_its_spots(die):
    picture = picture_of(board_shapes(position({6: 1}, {19: 1}).board, dice=(die, 1)))
    spots = [disc.attrib for disc in shapes(picture, "circle") if disc.get("r") == "3"]
    assert len({(spot["cx"], spot["cy"]) for spot in spots}) == die + 1


@pytest.mark.parametrize(("mover", "fill"), [(NEAR, LIGHT), (FAR, DARK)])
def test_arrows_go_from_the_checkers_that_leave_to_those_that_arrive(mover, fill):
    before = position({BAR: 1, 13: 3, 8: 2}, {4: 1, 6: 5})
    play = before.parse_play("bar/21* 13/9(2) 8/4", (4, 4))
    old = set(checkers(picture_of(board_shapes(before.board, mover=mover)), fill))
    new = set(checkers(picture_of(board_shapes(play.after.turned().board, mover=mover)), fill))

    tails = set()
    tips = set()
    for arrow in shapes(picture_of(arrow_shapes(before.board, play.steps, mover)), "path"):
        corners = [(int(x), int(y)) for x, y in re.findall(r"(\d+),(\d+)", arrow.get("d"))]
        tails.add(tuple((a + b) / 2 for a, b in zip(corners[0], corners[-1], strict=True)))
        tips.add(corners[4])
    assert tails == old - new
    assert tips == new - old
