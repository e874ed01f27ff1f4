"""Games to test on."""

from pathlib import Path
from unittest import mock

from bg.engine.ids.xgid import xgid
from bg.engine.position import Play
from bg.engine.step import Action, Phase
from bg.play import lobby
from bg.players.names import load_player
from tests.helpers import position

FIXTURES = Path(__file__).parent / "fixtures"
NORMAL = load_player("normal")
THREE_ONE = 67  # the seed with which Ann opens with 3-1


def new_game(opponent="random", seed=1, profile="Ann", **choices):
    return lobby.start(lobby.checked_setup(profile, opponent, seed=seed, **choices))


def three_one(**choices):
    return new_game(seed=THREE_ONE, **choices)


def resumed(opponent=None, profile="Ann", **choices):
    return lobby.resume_or_start(lobby.checked_setup(profile, opponent, **choices))


def game_at(mine, theirs, dice=None, rules="standard", opponent="human", stake=None):
    """Ann is on roll in a set-up position."""
    start = xgid(position(mine, theirs).board, dice, stake)
    return new_game(opponent, rules=rules, start=start, cube=stake is not None)


def sound_play(session):
    """By a hand-written bot, whose choices do not change when the network is trained again."""
    return NORMAL.play(session.position, session.dice, session.rules)


def sound_choice(session):
    """The person never doubles, and always takes."""
    if not session.awaits_person:
        return session.automatic_choice()
    if session.phase == Phase.ROLL:
        return Action.ROLL
    if session.phase == Phase.DOUBLED:
        return Action.TAKE
    return sound_play(session)


def play_on(session, until=None):
    """Take turns until a person is to act and `until` holds, or the game is over."""
    if until is None:
        last_turn(session)
    while not session.is_over and not (until and session.awaits_person and until(session)):
        session.make(sound_choice(session))
    return session


def blundered(**choices):
    """A finished game that Ann opened with 8/7 8/5, and then left to `normal`."""
    session = three_one(**choices)
    session.enter("8/7 8/5")
    return play_on(session)


def to_move(session):
    return play_on(session, lambda session: True)


def last_turn(session):
    """Stop when the person's next play wins. Saving is most of the work, so it is done once."""
    if session.is_over:
        return session
    with mock.patch.object(session, "save"):
        while not session.is_over:
            choice = sound_choice(session)
            if session.awaits_person and isinstance(choice, Play) and choice.points:
                break
            session.make(choice)
    session.save()
    return session
