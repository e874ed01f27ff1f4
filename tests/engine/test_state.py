import numpy as np
import pytest

from bg.engine.batch import GameBatch
from bg.engine.board import START
from bg.engine.dice import game_keys, player_keys, roll, uniform
from bg.engine.game import CubeMove, Game, Move, Result
from bg.engine.moves import expand
from bg.engine.position import Position
from bg.engine.rules import CASUAL, STANDARD, margins
from bg.engine.stake import MAX_CUBE, Stake, live_cubes, stack_stakes, turned_stakes
from bg.engine.state import GameState
from bg.engine.step import Action, Ending, Phase
from bg.errors import IllegalPlayError, InputError

# Seat 0 bears off its last checker, and wins a gammon.
LAST_ROLL = Position.from_checkers([1] + [0] * 24, [0] * 9 + [15] + [0] * 15)


def random_plays(games):
    after, offsets = expand(games.boards, np.maximum(games.rolls, 1), games.rules)
    return after[offsets[:-1] + (uniform(games.player_keys) * np.diff(offsets)).astype(int)]


def played(state):
    state = state.roll((2, 1))
    return state.play(state.position.legal_plays((2, 1))[0])


@pytest.mark.parametrize("rules", [STANDARD, CASUAL])
def test_plain_games_take_their_dice_from_the_stream(rules):
    games = GameBatch.start(game_keys(1, range(40)), rules, opener=0)
    turn = 0
    while games.size:
        assert (games.rolls == roll(games.keys, turn, rules.opening_roll and turn == 0)).all()
        assert (games.player_keys == player_keys(games.keys, turn)).all()
        assert (games.actor == turn % 2).all() and games.stakes is None
        games = games.play(random_plays(games))
        assert (games.margin == margins(games.boards)).all()
        assert games.points.tolist() == [rules.points_for(margin) for margin in games.margin]
        assert (games.winner[games.over] == turn % 2).all()
        games = games.unfinished()
        turn = turn + 1


def test_the_higher_die_or_a_coin_opens():
    keys = game_keys(2, range(200))
    games = GameBatch.start(keys)
    assert (games.seat == games.rolls.argmax(axis=1)).all() and (games.boards == START).all()
    assert (GameBatch.start(keys, CASUAL).seat == (uniform(keys, -1) < 0.5)).all()


def test_random_matches_keep_the_rules():
    random = np.random.default_rng(3)
    games = GameBatch.start(game_keys(3, range(60)), stake=Stake(length=5))
    crawfords = np.zeros(games.size, int)
    endings = set()
    while games.size:
        stakes = games.stakes
        chance = random.random(games.size)
        assert live_cubes(stakes)[games.phase == Phase.ROLL].all()
        assert not games.rolls[games.phase == Phase.ROLL].any()
        actions = np.choose(
            games.phase,
            [
                np.where(chance < 0.1, Action.DOUBLE, Action.ROLL),
                np.where(chance < 0.02, Action.RESIGN_GAMMON, Action.PLAY),
                np.where(chance < 0.5, Action.TAKE, Action.PASS),
                np.where(chance < 0.5, Action.ACCEPT, Action.REJECT),
            ],
        )
        games = games.step(actions, random_plays(games))
        endings |= set(games.ending.tolist())
        assert (games.points == games.margin * games.status["cube"]).all()
        crawfords += games.over & games.status["crawford"]
        assert (crawfords <= 1).all() and (games.score <= 5).all()
        crawfords = crawfords[~games.match_over]
        games = games.select(~games.match_over)
        if games.over.any():
            following = games.select(games.over).next_game()
            assert all(Stake.from_record(stake).cube == 1 for stake in following.stakes)
            games = games.put(games.over, following)
    assert endings == set(Ending)


def test_a_taken_double_changes_hands_and_multiplies_a_gammon():
    state = GameState.start(stake=Stake(), position=LAST_ROLL).double()
    assert (state.phase, state.seat, state.actor, state.stake) == (Phase.DOUBLED, 0, 1, Stake())
    assert state.step(Action.PASS).result == Result(0, 1, 1, Ending.PASSED)
    assert state.take().stake == Stake(2, owner=1) and not state.take().may_double
    assert played(state.take()).result == Result(0, 4, 2, Ending.BORNE_OFF)


def test_the_jacoby_rule_and_beavers():
    state = GameState.start(stake=Stake(jacoby=True, beavers=True), position=LAST_ROLL)
    assert played(state).result.points == 1
    assert played(state.double().step(Action.BEAVER)).result.points == 8


def test_a_raccoon_follows_a_beaver_once_and_leaves_the_cube_where_it_is():
    start = GameState.start(stake=Stake(beavers=True, raccoons=True), position=LAST_ROLL)
    raccooned = start.double().step(Action.BEAVER).step(Action.RACCOON)
    assert (raccooned.stake.cube, raccooned.stake.owner) == (8, 1)
    for state in (start, start.double().take(), raccooned):
        with pytest.raises(IllegalPlayError, match="no beaver to answer"):
            state.step(Action.RACCOON)


@pytest.mark.parametrize(
    ("limit", "cause"), [(1, "has no cube"), (2, "limit of 2"), (4, "limit of 4")]
)
def test_no_action_takes_the_cube_past_its_limit(limit, cause):
    stake = Stake(beavers=True, raccoons=True, limit=limit)
    state = GameState.start(stake=stake, position=LAST_ROLL)
    with pytest.raises(IllegalPlayError, match=cause):
        state.double().step(Action.BEAVER).step(Action.RACCOON)


def test_the_crawford_game_comes_once():
    state = GameState.start(stake=Stake(length=5, score=(2, 0)), position=LAST_ROLL)
    crawford = played(state).next_game()
    assert crawford.seat_stake == Stake(length=5, score=(4, 0), crawford=True)
    after = crawford.resign().accept().next_game()
    assert after.seat_stake == Stake(length=5, score=(4, 1)) and played(after).may_double
    won = after.resign(3, seat=1).accept()
    assert (won.score, won.result.points, won.match_over) == ((5, 1), 3, True)
    with pytest.raises(IllegalPlayError, match="match is over"):
        won.next_game()


@pytest.mark.parametrize("keys", [None, game_keys(4, 0)])
def test_a_refused_resignation_changes_nothing(keys):
    state = GameState.start(keys) if keys else GameState.start().roll((6, 5))
    back = state.resign(2, seat=1 - state.seat).reject()
    assert (back.phase, back.actor, back.dice) == (Phase.PLAY, state.seat, state.dice)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: played(GameState.start()).double(), "this game has no cube"),
        (lambda: GameState.start(stake=Stake()).double(), "before the opening roll"),
        (lambda: played(GameState.start(stake=Stake())).roll((1, 1)).double(), "dice are rolled"),
        (lambda: played(GameState.start(stake=Stake(2, 0))).double(), "other side owns"),
        (lambda: played(GameState.start(stake=Stake(MAX_CUBE, 1))).double(), "its limit"),
        (lambda: played(GameState.start(stake=Stake.at(1, (1, 3), True))).double(), "Crawford"),
        (lambda: played(GameState.start(stake=Stake())).double().roll((1, 2)), "taken or passed"),
        (lambda: GameState.start().take(), "no double"),
        (lambda: GameState.start().accept(), "no resignation"),
        (lambda: GameState.start().play(LAST_ROLL), "roll the dice"),
        (lambda: GameState.start().resign().accept().resign(), "over"),
        (lambda: GameState.start(rules=CASUAL, stake=Stake()), "casual rules have no cube"),
        (lambda: GameState.start(opener=2), "0 or 1"),
        (lambda: GameBatch.start(3, boards=START[None]), "shape"),
        (lambda: Stake(3, 0), "1, 2, 4"),
        (lambda: Stake(1, 0), "still at 1"),
        (lambda: Stake(2, length=5), "must have an owner"),
        (lambda: Stake(length=26), "1 to 25"),
        (lambda: Stake(length=5, score=(5, 0)), "already over"),
        (lambda: Stake(crawford=True), "money"),
        (lambda: Stake.at(1, (2, 3), True), "cannot be the Crawford"),
        (lambda: Stake.at(1, (1, 1), True), "cannot be the Crawford"),
        (lambda: Stake.at(2, (1, 3), True), "no cube"),
        (lambda: Stake.at(1, (0, 3)), "away must be"),
        (lambda: Stake.at(1, 3), "away must be"),
        (lambda: Stake.at("2"), "1, 2, 4"),
    ],
)
def test_a_broken_rule_is_named(act, message):
    with pytest.raises(InputError, match=message):
        act()


def test_stakes_turn_alike_alone_and_in_a_batch():
    stakes = [Stake(), Stake(4, 0, 7, (1, 2)), Stake(2, 1), Stake.at(1, (1, 4), True)]
    turned = turned_stakes(stack_stakes(stakes))
    assert [Stake.from_record(row) for row in turned] == [stake.turned() for stake in stakes]


def test_a_record_knows_the_stake_of_each_move():
    play = Position.start().legal_plays((2, 1))[0]
    stake = Stake(length=7, score=(1, 2))
    take = CubeMove(0, Action.TAKE, 1, play.after, stake.turned())
    game = Game(("a", "b"), STANDARD, [Move(seat, play) for seat in (0, 1, 0)], stake, [take])
    owned = Stake(2, 0, 7, (1, 2))
    assert [game.stake_at(move) for move in range(3)] == [stake, owned.turned(), owned]


@pytest.mark.parametrize("keys", [None, game_keys(4, 0)])
def test_the_first_dice_can_be_given(keys):
    state = GameState.start(keys, stake=Stake(), position=Position.start(), dice=(6, 6))
    assert state.resign().reject().dice == (6, 6) and not state.may_double
    if keys:
        assert state.play(Position.start()).roll().dice == tuple(roll(keys, 1)[0])
