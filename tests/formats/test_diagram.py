from xml.etree import ElementTree

import pytest

from bg.engine.position import Position
from bg.engine.stake import Stake
from bg.engine.svg import board_svg
from bg.formats.diagram import diagram
from tests.helpers import position

LOPSIDED = position({1: 2, 24: 1, 25: 1}, {2: 7, 25: 2})


def test_a_mirrored_board_with_its_homes_cube_and_score():
    stake = Stake(cube=2, owner=1, length=7, score=(4, 2))
    assert diagram(LOPSIDED, ("Ann", "Bob"), (3, 1), stake=stake, home_left=True, homes=True) == (
        """\
  24 23 22 21 20 19       18 17 16 15 14 13
+------ O home -----+---+-------------------+
|  X  O  .  .  .  . | X |  .  .  .  .  .  . |  O: Bob
|     O             |   |                   |  64 pips, 6 off
|     O             |   |                   |  score 2 of 7
|     O             |   |                   |
|     7             |   |                   |  cube 2, owned by O
|                   |BAR|                   |  X to play 3-1
|                   |   |                   |
|                   |   |                   |
|                   |   |                   |  X: Ann
|  X                | O |                   |  51 pips, 11 off
|  X  .  .  .  .  . | O |  .  .  .  .  .  . |  score 4 of 7
+------ X home -----+---+-------------------+
   1  2  3  4  5  6        7  8  9 10 11 12"""
    )


@pytest.mark.parametrize(
    ("stake", "note"),
    [
        (Stake(), "cube 1, in the middle\n"),
        (Stake(cube=2, limit=8), "cube 2, in the middle, limit 8\n"),
        (Stake(length=5, limit=1), "|  no cube\n"),
        (Stake.at(away=(1, 3), crawford=True), "Crawford game"),
    ],
)
def test_the_cube_that_nobody_owns(stake, note):
    assert note in diagram(Position.start(), stake=stake)


def test_the_picture_puts_the_cube_at_its_owners_end():
    def texts(stake):
        picture = ElementTree.fromstring(board_svg(LOPSIDED.board, stake))
        return {each.text: float(each.get("y")) for each in picture.findall("{*}text")}

    assert texts(Stake(32, 1))["32"] < texts(Stake(32))["32"] < texts(Stake(32, 0))["32"]
    assert {"32", "limit 64"} <= set(texts(Stake(32, 0, limit=64)))
    assert "no cube" in texts(Stake(length=5, limit=1))
    crawford = texts(Stake(length=5, score=(4, 1), crawford=True))
    assert {"Crawford", "51 pips, score 4 of 5, on roll", "64 pips, score 1 of 5"} <= set(crawford)


def test_the_diagram():
    board = position({25: 1, 13: 2, 6: 11}, {25: 2, 24: 1, 6: 5, 1: 6})
    assert diagram(board, ("Ann", "Bob"), (6, 2)).splitlines() == [
        "  13 14 15 16 17 18       19 20 21 22 23 24",
        "+-------------------+---+-------------------+",
        "|  X  .  .  .  .  . | X |  O  .  .  .  .  O |  O: Bob",
        "|  X                |   |  O              O |  110 pips, 1 off",
        "|                   |   |  O              O |",
        "|                   |   |  O              O |",
        "|                   |   |  O              6 |",
        "|                   |BAR|                   |  X to play 6-2",
        "|                   |   | 11                |",
        "|                   |   |  X                |",
        "|                   |   |  X                |",
        "|                   | O |  X                |  X: Ann",
        "|  .  .  .  .  .  . | O |  X  .  .  .  .  O |  117 pips, 1 off",
        "+-------------------+---+-------------------+",
        "  12 11 10  9  8  7        6  5  4  3  2  1",
    ]
