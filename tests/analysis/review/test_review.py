import pytest

import bg
from bg.analysis.decisions import CubeChoice, CubeToJudge, judge_cubes
from bg.analysis.kinds import kind_of
from bg.analysis.rating import Tally, grade, severity
from bg.analysis.review import game as review
from bg.analysis.review.game import review_game, review_games
from bg.engine.game import CubeMove, Game, Move
from bg.engine.position import Position
from bg.engine.rules import CASUAL, STANDARD
from bg.engine.stake import Stake
from bg.engine.step import Action
from bg.evaluation.ranked_plays import rank_plays
from bg.players.network import NetworkPlayer
from tests.formats.samples import random_game, random_match, sample_game
from tests.helpers import position

NAMES = ("Ann", "Bob")


@pytest.mark.parametrize(("rules", "plies"), [(STANDARD, 0), (STANDARD, 1), (CASUAL, 1)])
def test_a_review_agrees_with_a_hint_for_each_turn(model, rules, plies):
    game = random_game(5, rules=rules)
    search = model.search(rules, plies)
    for seat, player in enumerate(review_game(game, NetworkPlayer(model, plies)).players):
        losses = {}
        for index, (mover, play) in enumerate(game.moves):
            ranked = rank_plays(search, play.before, play.dice, play)
            if mover == seat and max(each.loss for each in ranked) >= 0.001:
                losses[index] = next(each.loss for each in ranked if each.play == play)
        assert (player.name, player.decisions) == (game.names[seat], len(losses))
        assert player.mean_error == pytest.approx(sum(losses.values()) / len(losses))
        assert [m.move for m in player.worst] == sorted(losses, key=losses.get, reverse=True)[:3]
        for mistake in player.worst:
            assert mistake.played.play == game.moves[mistake.move].play
            assert mistake.loss == pytest.approx(mistake.best.equity - mistake.played.equity)


def test_the_best_plays_have_no_error(model):
    search = model.search(STANDARD, 1)
    game = Game(NAMES)
    for seat, play in sample_game().moves:
        game.moves.append(Move(seat, rank_plays(search, game.position, play.dice)[0].play))
    for player in review_game(game, NetworkPlayer(model, 1)).players:
        assert (player.error, player.worst) == (0, ())


@pytest.mark.parametrize(("dice", "luck"), [((2, 2), 5 / 3), ((2, 1), -1 / 3)])
def test_luck_is_the_rolls_gain_over_the_average_roll(model, dice, luck):
    # Any double wins, and every other roll loses.
    (play, *_) = position({1: 4}, {1: 1}).legal_plays(dice)
    ann, bob = review_game(Game(NAMES, moves=[Move(1, play)]), NetworkPlayer(model)).players
    assert (ann.luck, bob.luck) == pytest.approx((0, luck), abs=1e-6)
    assert (bob.rolls, bob.decisions, bob.mean_error) == (1, 0, 0)


def test_opening_luck_averages_zero_without_doubles(model):
    rolls = [(high, low) for high in range(1, 7) for low in range(1, high)]
    games = [Game(NAMES, moves=[Move(0, Position.start().legal_plays(dice)[0])]) for dice in rolls]
    lucks = [each.players[0].luck for each in review_games(games, NetworkPlayer(model))]
    assert sum(lucks) == pytest.approx(0, abs=1e-5)
    assert max(lucks) == lucks[rolls.index((3, 1))]


def test_batches_do_not_change_a_review(model, monkeypatch):
    games = [sample_game(), Game(NAMES), random_game(2, turns=15)]

    def figures(reviews):
        return [(p.error, p.luck, [m.move for m in p.worst]) for r in reviews for p in r.players]

    alone = figures(review_game(game, NetworkPlayer(model, 1)) for game in games)
    monkeypatch.setattr(review, "_TURNS_AT_ONCE", 7)
    assert figures(review_games(games, NetworkPlayer(model, 1))) == alone


@pytest.mark.parametrize(
    ("games", "cube"),
    [([Game(NAMES), Game(NAMES, CASUAL)], False), (Game(NAMES, CASUAL), True), ([7], False)],
)
def test_what_cannot_be_reviewed_is_a_value_error(games, cube):
    with pytest.raises(ValueError):
        bg.review(games, cube=cube)


def test_a_review_lists_every_decision_and_sums_them_by_kind():
    found = bg.review([sample_game(), random_game(2, turns=15)], network="net")
    for game in found.games:
        assert [d.play for d in game.decisions] == [
            play for _, play in game.game.moves if len(play.before.legal_plays(play.dice)) > 1
        ]
    assert sum(player.error for player in found.players) == pytest.approx(
        sum(decision.loss for decision in found.decisions)
    )
    for player in found.players:
        kinds = sum(player.by_kind.values(), Tally())
        assert (kinds.decisions, kinds.pr) == (player.decisions, pytest.approx(player.pr))
        assert player.pr == pytest.approx(500 * player.mean_error)
    assert found.mistakes and all(m.loss >= 0.04 and m.better != m.play for m in found.mistakes)
    assert "Worst plays of" in str(found)


def test_grades_and_severities():
    assert [grade(pr) for pr in (0, 2.5, 7.4, 12.5, 20, 99)] == [
        "world champion",
        "world class",
        "expert",
        "intermediate",
        "casual player",
        "beginner",
    ]
    assert [severity(loss) for loss in (0, 0.01, 0.04, 0.08)] == [
        "",
        "inaccuracy",
        "error",
        "blunder",
    ]
    assert Tally().grade is None


HOME = {6: 3, 5: 3, 4: 3, 3: 2, 2: 2}


@pytest.mark.parametrize(
    ("kind", "mine", "theirs"),
    [
        ("opening", {24: 2, 13: 5, 8: 3, 6: 5}, {24: 2, 13: 5, 8: 3, 6: 5}),
        ("middle game", {23: 1, 13: 3, 8: 3, 6: 4, 4: 2, 2: 2}, {24: 2, 13: 4, 8: 4, 6: 5}),
        ("blitz", {24: 2, 13: 3, 8: 2, 6: 4, 3: 2, 1: 2}, {25: 2, 13: 5, 8: 3, 6: 5}),
        ("priming game", {24: 2, 8: 3, 7: 2, 6: 4, 5: 2, 4: 2}, {24: 2, 13: 5, 8: 3, 6: 5}),
        ("holding game", {20: 2, 13: 4, 8: 4, 6: 5}, {13: 4, 8: 4, 6: 4, 4: 3}),
        ("back game", {24: 2, 22: 2, 13: 4, 8: 2, 6: 5}, {8: 4, 7: 2, 6: 4, 5: 3, 4: 2}),
        ("late contact", {24: 2, **HOME}, HOME),
        ("race", {9: 2, **HOME}, HOME),
        ("bear-off", HOME, {9: 2, **HOME}),
    ],
)
def test_kinds_of_position(kind, mine, theirs):
    where = position(mine, theirs)
    assert kind_of(where) == kind
    assert kind_of(where.turned()) == {"race": "bear-off", "bear-off": "race"}.get(kind, kind)


# With one roll left, these win 19 and 31 times in 36.
CLOSE = position({5: 1, 2: 1}, {1: 1})
CASH = position({5: 1}, {1: 1})


@pytest.mark.parametrize(
    ("where", "action", "better", "loss"),
    [
        (CLOSE, Action.NO_DOUBLE, "double", 2 / 36),
        (CLOSE, Action.DOUBLE, "double", 0),
        (CLOSE, Action.TAKE, "take", 0),
        (CLOSE, Action.PASS, "take", 32 / 36),
        (CLOSE, Action.BEAVER, "take", 4 / 36),
        (CASH, Action.NO_DOUBLE, "double", 10 / 36),
        (CASH, Action.TAKE, "pass", 16 / 36),
        (position({6: 1, 1: 1}, {1: 1}), Action.DOUBLE, "no double", 6 / 36),
    ],
)
def test_cube_errors_of_the_last_roll_are_exact(judge, where, action, better, loss):
    (judged,) = judge_cubes(judge.search(STANDARD), [CubeToJudge(action, where, Stake())])
    assert (judged.better, judged.loss) == (better, pytest.approx(loss, abs=1e-5))
    assert judged.counts


def test_the_cube_is_judged_for_the_side_that_chose(judge):
    stake = Stake(2, owner=1)
    play = CASH.legal_plays((6, 5))[0]
    seen = stake.turned()
    actions = [
        CubeMove(1, Action.DOUBLE, 0, CASH, seen),
        CubeMove(0, Action.TAKE, 0, CASH, seen),
    ]
    doubled = Game(NAMES, STANDARD, [Move(1, play)], stake, actions, start=CASH)
    held = Game(NAMES, STANDARD, [Move(1, play)], stake, start=CASH)
    assert not bg.review([doubled, held], network=judge, cube=False).decisions
    found = bg.review([doubled, held], network=judge)
    assert [(d.seat, d.choice, round(36 * d.loss)) for d in found.decisions] == [
        (1, "double", 0),
        (0, "take", 16),
        (1, "no double", 10),
    ]
    assert [player.by_kind["cube"].decisions for player in found.players] == [1, 2]


def test_a_review_at_the_score_agrees_with_hints(model):
    games = random_match(1, Stake(length=3), count=2)
    decisions = bg.review(games, network="net", cube=True).decisions
    assert {type(decision) for decision in decisions} > {CubeChoice}
    for decision in decisions[::4]:
        hint = bg.hint(decision.position, decision.dice, network="net", cube=decision.stake)
        if decision.dice:
            (loss,) = (each.loss for each in hint.plays if each.play == decision.play)
            assert decision.loss == pytest.approx(loss, abs=1e-5)
        elif hint.cube:
            assert decision.equities == pytest.approx(hint.cube, abs=1e-5)
