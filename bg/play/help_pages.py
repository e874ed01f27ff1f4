"""The pages of help that both views share. Every figure in them is computed by the engine."""

from collections.abc import Callable

from bg.engine.board import BAR, HOME
from bg.engine.dice import ALL_ROLLS, ROLL_WAYS
from bg.engine.position import Position
from bg.engine.rules import STANDARD
from bg.engine.shots import shots
from bg.play import wording
from bg.play.coach import COACH

# A page is ASCII in lines of up to 72 characters. A line that starts at the margin is a heading.
RULES = """\
The aim
  Bring your 15 checkers round to your home board, points 6 to 1 at
  the bottom, then bear them off. The first to do so wins. You move
  from 24 down to 1, and your opponent goes the other way.

Moving
  Each die moves one checker that many points, and one checker may
  take both. Doubles give four moves. Two or more enemy checkers block
  a point: you cannot land there, even between two dice.

Hitting
  A lone checker is a blot. Land on it and it goes to the bar. A side
  with a checker on the bar must enter it in the far home board before
  moving anything else.

Bearing off
  Once all 15 are home, a die takes a checker off the point of its
  number. A larger die takes one off only from your highest point.

Standard rules
  Each side rolls one die, and the higher starts by playing both. You
  must play as many dice as you can, and the larger if only one will
  go. A single game wins 1 point. A gammon, where the loser has borne
  off nothing, wins 2. A backgammon, where the loser is also still on
  the bar or in the winner's home, wins 3.

Casual rules
  A coin decides who starts. Play the dice in any order, even one that
  strands a die, but go on while a move is left. Every win counts 1.

The doubling cube, only if you ask for it
  Before rolling you may double, unless your opponent owns the cube.
  They pass and lose its value, or take and own it at twice that.
  Gammons and backgammons multiply it. You may also offer to resign.

Matches, only if you ask for one
  The first to the agreed points wins. When a side first comes within
  one point, the next game is the Crawford game, which has no cube."""

QUESTIONS = """\
Why did I get four moves?
  You rolled a double. Each of its dice is played twice.

What is a gammon?
  A win before the loser has borne off any checker. It counts double.
  If the loser is also on the bar or in the winner's home, it is a
  backgammon and counts triple. Casual rules count neither.

Why can I not bear off with a higher die?
  A die above the point's number works only from your highest point.
  With checkers on 5 and 2, a 6 takes off the one on 5. A 4 takes off
  neither: it must move 5/1.

What is the pip count?
  The points that your checkers have still to travel, added up. Both
  sides start on 167, and the lower count leads the race.

Why was my turn passed?
  No die could be played. Most often you were on the bar, and the
  points that your dice named were blocked.

Why is there no doubling cube?
  It is a second game to learn, and it ends many games early. Without
  it each one is played out. Choose cube or match in the menu, or run
  gammon play --cube or gammon play --to 5.

Are the dice fair?
  Yes. Every roll of a game follows from one seed that is drawn before
  it starts, so no play can change a roll, and no opponent is shown
  the rolls to come. There are two ways to check:
  - The end of a game gives its seed. Run gammon play human --seed N
    and play differently: the same rolls come, in the same order.
  - Progress in the menu, or gammon stats, counts your doubles and
    pips and your opponents', beside what fair dice would give."""

STRATEGY = """\
Know the race
  Your pip count is how far your checkers still have to go, and a roll
  averages about 8. Well ahead: run for home and avoid contact. Well
  behind: stay back, build your board and wait for a shot.

Make points, in a row
  Your 5-point, 4-point and 7-point are the best ones. Points side by
  side form a prime, and no checker can jump a prime of six.

Hit, and take an anchor
  A hit wins pips and costs your opponent half a roll. A point in the
  far home board, best on 20 or 21, means that you can always enter.

Count shots
  A blot within 6 pips of an enemy is hit far more often than one
  further off. Take risks early, while the far home board is open.

Common mistakes
  - Stacking checkers high to stay safe, so that no points get made.
  - Burying checkers on the 1-point and 2-point early in the game.
  - Passing up a hit for fear of being hit back.
  - Leaving the back checkers until a prime has shut them in.
  - Giving up an anchor to run while behind in the race.
  - Tidying the home board in a race when a checker could come off.
  - Wasting pips at home when one checker off would save the gammon."""

REPLAY = """\
Moving through a replay (in plain mode, type help there)
  Left, Right  a step back or on     Home, End   the first or last step
  Up, Down     to another mistake    PgUp, PgDn  another game
  Space        the play made, the better one, the roll, your answer
Asking: type, and press Enter
  8/5 6/5      a play, in the mover's numbers, which the board shows:
               its rank, what it loses, and the tutor's reasons
  double, no double, take, pass, beaver    the same for the cube
  H  hint      the best plays, the one made and those that you typed
  C  cube      the cube decision, also before a roll with no double
  D  deeper    look one roll further ahead, for the rest of this turn
  R  rollout   play each choice out 1,296 times, or say rollout 200
  X  xgid      show this turn's IDs, and copy the XGID
  After a question on the cube, deeper and rollout are about the cube.
At any time
  + and -      scroll a long answer      L  light or dark    Q  quit
  Esc          stop a rollout and keep its result; or close the replay"""

SETTLED_ROLLS = ((3, 1), (4, 2), (5, 3), (6, 1), (6, 2), (6, 5), (3, 3), (6, 6))
_DISTANCES = range(1, 13)


def shots_from(distance: int) -> int:
    """Rolls out of 36 that hit a blot on an open board."""
    return shots(_position({24: 1}, {1 + distance: 1}).board)


def entries_against(closed: int) -> int:
    """Rolls out of 36 that enter a checker against that many home points."""
    position = _position({BAR: 1}, {13: 1} | dict.fromkeys(range(1, closed + 1), 2))
    entering = 0
    for (high, low), ways in zip(ALL_ROLLS.tolist(), ROLL_WAYS.tolist(), strict=True):
        after = position.legal_plays((high, low))[0].after
        if not after.waiting[BAR]:
            entering += ways
    return entering


def _position(on_roll: dict[int, int], waiting: dict[int, int]) -> Position:
    points = range(1, BAR + 1)
    return Position.from_checkers(
        [on_roll.get(point, 0) for point in points], [waiting.get(point, 0) for point in points]
    )


def _table(title: str, cases: range, count: Callable[[int], int]) -> str:
    counts = [count(case) for case in cases]
    rows = {
        title: cases,
        "Rolls of 36": counts,
        "Per cent": [round(100 * count / 36) for count in counts],
    }
    return "\n".join(
        f"  {label:14}" + "".join(f"{cell:4}" for cell in cells) for label, cells in rows.items()
    )


def odds() -> str:
    return f"""\
Shots: hitting a blot on an open board
{_table("Pips away", _DISTANCES, shots_from)}

  Up to 6 pips, one die is enough: that is a direct shot.

Entering from the bar
{_table("Points closed", range(HOME + 1), entries_against)}

  Each point that you close hurts more than the one before."""


def openings() -> str:
    lines = ["Settled openings, as the network plays them", f"  Roll  {'Play':20}Wins  Gammons"]
    for dice in SETTLED_ROLLS:
        best = COACH.hints(Position.start(), dice, STANDARD)[0]
        lines.append(f"  {wording.roll(dice):6}{best.play!s:20}{best.win:4.0%}{best.gammon:9.0%}")
    advice = """
  With most other rolls several plays are close: split the back
  checkers, bring a builder down from 13, or do both. Doubles can
  open only under casual rules. With 3-3 a few plays are close, and
  8/5(2) 6/3(2) is among them."""
    return "\n".join([*lines, advice])


PAGES: dict[str, Callable[[], str]] = {
    "rules": lambda: RULES,
    "strategy": lambda: STRATEGY,
    "odds": odds,
    "openings": openings,
    "questions": lambda: QUESTIONS,
    "replay": lambda: REPLAY,
}
