import random

import numpy as np
import pytest

from bg.arena.games import play_games
from bg.engine.board import BAR, OFF, in_contact, turned
from bg.engine.dice import MAX_SEED, game_keys
from bg.engine.position import Position
from bg.engine.step import Action, Phase
from bg.errors import IllegalPlayError, InputError
from bg.play import lobby, profiles, saves, steps, wording
from bg.play.settings import PlaySettings
from bg.players.names import load_player
from tests.play.helpers import game_at, new_game, play_on, resumed, sound_play, three_one, to_move

BOTH_RULES = pytest.mark.parametrize("rules", ["standard", "casual"])


def test_the_higher_opening_die_starts_and_plays_both():
    sessions = [new_game(seed=seed) for seed in range(20)]
    for session in sessions:
        assert session.dice[session.seat] > session.dice[1 - session.seat]
        assert f"Ann {session.dice[0]}, random {session.dice[1]}" in wording.opening(session)
    assert {session.seat for session in sessions} == {0, 1}


def test_a_coin_starts_a_casual_game_and_doubles_can_open():
    sessions = [new_game(seed=seed, rules="casual") for seed in range(30)]
    assert {session.seat for session in sessions} == {0, 1}
    assert any(session.dice[0] == session.dice[1] for session in sessions)
    assert wording.opening(sessions[0]).startswith("Coin flip")


@BOTH_RULES
def test_a_session_is_the_game_that_the_match_loop_plays(rules):
    session = play_on(new_game("easy", seed=4, rules=rules))
    players = (load_player("normal"), load_player("easy"))[
        :: -1 if session.game.moves[0].seat else 1
    ]
    plies = play_games(players, game_keys(4, 0), session.rules)
    expected = [Position.from_board(ply.after[0]) for ply in plies]
    assert [move.play.after for move in session.game.moves] == expected


@BOTH_RULES
def test_any_marked_moves_make_a_legal_play(rules):
    session = new_game("human", seed=2, rules=rules)
    chance = random.Random(0)
    while not session.is_over:
        legal = session.game.position.legal_plays(session.dice, session.rules)
        while not session.is_over and (sources := sorted(steps.sources(session.turn))):
            source = chance.choice(sources)
            try:
                session.move(source, chance.choice(sorted(steps.landings(session.turn, source))))
            except ValueError as error:
                assert "which route" in str(error)
        if not session.is_over:
            session.end_turn()
        assert session.game.moves[-1].play in legal


def test_landings_include_combined_dice_and_off():
    assert steps.landings(game_at({24: 1}, {2: 2}, (6, 5)).turn, 24) == {19, 18, 13}
    assert steps.landings(game_at({8: 1}, {2: 2}, (2, 2)).turn, 8) == {6, 4, 2, OFF}


def test_standard_offers_no_step_that_strands_a_die():
    stranding = {24: 1, 7: 1}, {7: 2, 8: 2, 2: 2}  # 7/1 leaves no 1 to play; 7/6 leaves no 6
    assert steps.landings(game_at(*stranding, (6, 1)).turn, 7) == {1}
    assert steps.landings(game_at(*stranding, (6, 1), "casual").turn, 7) == {6, 1}


@pytest.mark.parametrize(
    ("mine", "theirs", "text", "rule"),
    [
        ({13: 2}, {18: 2}, "13/7", "13/7 is blocked"),
        ({BAR: 1, 13: 2}, {18: 2}, "13/12", "enter from the bar first"),
        ({24: 1, 7: 1}, {7: 2, 8: 2, 2: 2}, "7/6", "you must play the 6"),
        ({13: 1, 6: 2}, {2: 2}, "6/off", "not all your checkers are home"),
        ({13: 2}, {2: 2}, "pass", "you must play"),
    ],
)
def test_an_illegal_move_names_its_rule_and_changes_nothing(mine, theirs, text, rule):
    session = game_at(mine, theirs, (6, 1))
    with pytest.raises(IllegalPlayError, match=rule):
        session.enter(text)
    assert not session.turn.steps


def test_a_checker_that_cannot_move_says_why():
    session = game_at({24: 1, 13: 1}, {7: 2, 2: 2}, (6, 1))
    with pytest.raises(IllegalPlayError, match="24/18 is blocked; 24/23 is blocked"):
        steps.pick(session.turn, 24)
    with pytest.raises(IllegalPlayError, match="no checker on 5"):
        steps.pick(session.turn, 5)


def test_undo_takes_back_this_turn_only_and_keeps_the_dice():
    session = play_on(new_game(), lambda session: len(session.game.moves) > 2)
    dice = session.dice
    board = session.turn.board
    made = sound_play(session).steps
    for step in made:
        session.move(step.source, step.target)
    assert session.turn.is_complete
    for _ in made:
        session.undo()
    assert session.dice == dice and np.array_equal(session.turn.board, board)
    with pytest.raises(IllegalPlayError, match="no move to take back"):
        session.undo()


def test_typed_parts_add_up_and_the_last_ends_the_turn():
    session = to_move(new_game("human"))
    play = sound_play(session)
    first, second = (f"{step.source}/{step.target}" for step in play.steps)
    session.enter(first)
    assert not session.game.moves
    session.enter(second)
    assert session.game.moves[-1].play == play


@pytest.mark.parametrize("patient", [False, True])
def test_a_play_that_could_also_be_half_of_one(patient):
    session = game_at({3: 1, 2: 2}, {6: 5}, (6, 1))
    session.enter("3/off", patient)
    assert len(session.game.moves) == (not patient)


def test_the_opponents_stages_end_on_its_play():
    session = to_move(new_game())
    session.make(sound_play(session))
    play = session.automatic_choice()
    stages = session.stages(play)
    assert [len(stage.steps) for stage in stages] == list(range(1, len(play.steps) + 1))
    assert np.array_equal(turned(stages[-1].board), play.after.board)
    assert not session.turn.steps


def test_restart_gives_new_dice_and_records_no_loss():
    old = play_on(new_game("easy"), lambda session: len(session.game.moves) > 8)
    new = play_on(lobby.restart(old), lambda session: len(session.game.moves) > 8)
    assert [turn.dice for turn in new.saved.turns[:8]] != [
        turn.dice for turn in old.saved.turns[:8]
    ]
    new.close()
    assert [saved.id for _, saved in saves.unfinished()] == [new.saved.id]
    assert profiles.standings() == []


def test_the_last_game_number_restarts_at_the_first():
    old = new_game()
    old.saved.stream = (1, MAX_SEED)
    assert lobby.restart(old).saved.stream == (1, 0)


def test_a_seed_that_was_drawn_gives_the_same_dice_when_it_is_chosen():
    drawn = play_on(lobby.restart(new_game(seed=None)), lambda game: len(game.game.moves) > 6)
    chosen = play_on(
        new_game("human", seed=drawn.saved.stream[0]), lambda game: game.state.turn > 6
    )
    assert [turn.dice for turn in drawn.saved.turns[:7]] == [
        turn.dice for turn in chosen.saved.turns[:7]
    ]


def test_rolling_yourself_hides_the_dice_and_changes_none():
    session = three_one(opponent="easy")
    session.settings = PlaySettings(roll_yourself=True)
    session.enter("8/5 6/5")
    assert (to_move(session).phase, session.dice) == (Phase.ROLL, None)
    with pytest.raises(IllegalPlayError, match="roll the dice first"):
        session.enter("13/11")
    session.close()
    assert (again := resumed()).dice is None and again.automatic_choice() == Action.ROLL
    usual = three_one(opponent="easy")
    usual.enter("8/5 6/5")
    assert play_on(again).game == play_on(usual).game


def test_a_forced_move_is_played_at_once_only_on_request():
    forced = game_at({BAR: 1}, {6: 2, 1: 2}, (6, 5))
    free = three_one()
    assert forced.awaits_person
    forced.settings = free.settings = PlaySettings(play_forced=True)
    assert free.awaits_person and not forced.awaits_person
    assert str(forced.automatic_choice()) == "bar/14"


def test_a_race_is_finished_automatically_and_keeps_the_points():
    session = new_game("easy")
    session.settings = PlaySettings(finish_races=True, roll_yourself=True)
    play_on(session, lambda session: not in_contact(session.position.board))
    assert session.is_over and session.prize == 10
    assert any(turn.aided for turn in session.saved.turns)


def test_a_game_from_an_id_is_unranked_and_resumes():
    session = new_game("easy", start="4HPhASjg68EBMA:cIkFAAAAAAAA")
    assert (session.seat, session.position.id, session.dice) == (0, "4HPhASjg68EBMA", (3, 1))
    assert (session.prize, session.stake) == (0, None)
    play_on(session, lambda session: session.state.turn > 3).close()
    assert (again := resumed()).game == session.game
    assert play_on(again).is_over and not profiles.standings()


@pytest.mark.parametrize("start", ["", "nonsense", "AAAAAAAAAAAAAA", "XGID=" + "O" * 26])
def test_an_id_that_cannot_be_played_is_refused(start):
    with pytest.raises(InputError):
        new_game(start=start)
    assert not list(saves.unfinished())
