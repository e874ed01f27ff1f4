"""The cube and matches in a person's game."""

import pytest

from bg.engine.stake import Stake
from bg.engine.step import Action, Ending, Phase
from bg.errors import IllegalPlayError, InputError
from bg.formats.match_files import read_games
from bg.play import export, lobby, profiles, saves, wording
from bg.play.profiles import Standing
from bg.play.study import history
from tests.play.helpers import game_at, new_game, play_on, resumed, three_one, to_move

WON = ({1: 2}, {6: 5})  # races, for the side on roll
LOST = ({6: 5}, {1: 3})


def after_the_opening(**choices):
    session = three_one(**choices)
    session.enter("8/5 6/5")
    return session


def test_a_plain_game_has_no_cube_and_no_resignation():
    session = to_move(after_the_opening())
    assert session.stake is None and session.phase == Phase.PLAY
    for action in (Action.DOUBLE, Action.RESIGN_SINGLE):
        with pytest.raises(IllegalPlayError, match="no cube"):
            session.make(action)


def test_a_take_turns_the_cube_and_every_stage_resumes():
    session = after_the_opening(opponent="human", cube=True)
    for action, phase in [(Action.DOUBLE, Phase.DOUBLED), (Action.TAKE, Phase.PLAY)]:
        session.make(action)
        session.close()
        session = resumed()
        assert session.phase == phase
    assert (session.board_state().cube, session.board_state().owner) == (2, 0)
    play_on(session, lambda session: session.state.turn == 3)
    with pytest.raises(IllegalPlayError, match="owns the cube"):
        session.make(Action.DOUBLE)
    assert play_on(session).game.points == 2 * session.game.result.margin


def test_a_cube_action_is_stored_as_its_word_and_as_nothing_else():
    stored = saves.SavedTurn(cube=Action.TAKE).model_dump_json()
    assert '"cube":"take"' in stored
    assert saves.SavedTurn.model_validate_json(stored).cube is Action.TAKE
    for wrong in ('"beaver"', '"TAKE"', str(int(Action.TAKE)), "[]"):
        with pytest.raises(ValueError, match="not a cube action"):
            saves.SavedTurn.model_validate_json(stored.replace('"take"', wrong))


def test_a_bot_doubles_takes_and_passes_by_the_position():
    for race, answer in [(WON, Action.PASS), (LOST, Action.TAKE)]:
        session = game_at(*race, opponent="net", stake=Stake())
        session.make(Action.DOUBLE)
        assert session.automatic_choice() == answer
    session = game_at({1: 3}, {5: 1}, (2, 1), opponent="net", stake=Stake())
    session.enter("1/off(2)")
    assert session.automatic_choice() == Action.DOUBLE


def test_a_resignation_is_a_loss_and_one_that_is_too_small_is_refused():
    gammoned = game_at({13: 15}, {1: 3}, opponent="net", stake=Stake())
    gammoned.make(Action.RESIGN_SINGLE)
    gammoned.make(gammoned.automatic_choice())
    assert gammoned.phase == Phase.ROLL
    session = three_one(opponent="easy", cube=True)
    session.make(Action.RESIGN_GAMMON)
    assert play_on(session).game.result == (1, 2, 2, Ending.RESIGNED)
    assert profiles.standings() == [Standing("Ann", 0, {"easy": (0, 1)})]
    assert history.match_at(next(history.entries("Ann")).path).game == session.game


def test_a_match_keeps_its_score_and_counts_once(tmp_path):
    session = new_game("human", guest="Bob", to=3)
    crawford = []
    while not session.is_finished:
        if session.is_over:
            assert not profiles.standings()
            session.close()
            session = resumed()
            session.next_game()
        crawford.append(session.stake.crawford)
        loser = 1 if len(session.games) != 3 else 0
        play_on(session, lambda session: session.seat == loser and session.state.turn > 1)  # noqa: B023
        session.make(Action.RESIGN_SINGLE)
        session.make(Action.ACCEPT)
    assert crawford == [False, False, True, False] and not list(saves.unfinished())
    assert wording.earnings(session) == "Ann wins the match 3-1. The result is on the record."
    assert [row.total for row in profiles.standings()] == [(1, 0), (0, 1)]
    read = [record.game for record in read_games(export.save(session.games, str(tmp_path)))]
    assert [(game.stake, game.winner) for game in read] == [
        (game.stake, game.winner) for game in session.games
    ]


def test_restarting_a_match_records_no_loss_and_keeps_its_finished_games():
    session = after_the_opening(opponent="human", to=5)
    session.make(Action.DOUBLE)
    session.make(Action.PASS)
    assert lobby.restart(session).state.score == (0, 0)
    assert not profiles.standings() and next(history.entries("Ann")).score == (0, 1)


def test_an_id_gives_its_cube_and_score_only_on_request():
    start = "XGID=-b----E-C---eE---c-e----B-:1:1:1:00:2:4:0:7:10"
    assert new_game(start=start).stake is None
    assert new_game(start=start, cube=True).stake == Stake(2, 0, 7, (2, 4))
    with pytest.raises(InputError, match="match to 7, not to 5"):
        new_game(start=start, to=5)


@pytest.mark.parametrize("choices", [{"to": 0}, {"to": 26}, {"cube": True, "rules": "casual"}])
def test_a_match_that_cannot_be_played_is_refused(choices):
    with pytest.raises(InputError):
        new_game(**choices)
