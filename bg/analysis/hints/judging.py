"""Asking a judge for a hint, and rolling one out."""

from collections.abc import Iterator, Sequence

from bg.analysis.decisions import Decision
from bg.analysis.hints.hint import Hint
from bg.analysis.rollout import GAMES_AT_ONCE, Roller, Rollout
from bg.analysis.tutor.remarks import explain
from bg.arena.luck import judge_search
from bg.engine.dice import Dice
from bg.engine.position import Play, Position
from bg.engine.rules import Rules
from bg.engine.stake import Stake
from bg.errors import InputError
from bg.evaluation.ranked_plays import cumulative_chances, rank_plays
from bg.parallel.workers import Workers
from bg.players.search_player import SearchPlayer

MAX_ROLLOUT_PLAYS = 32


def hint_before_roll(
    judge: SearchPlayer, position: Position, rules: Rules, stake: Stake | None
) -> Hint:
    """The chances of a checked position, and its cube decision if there is one."""
    search = judge.search(rules)
    boards = position.board[None]
    cube = None
    if stake:
        decisions = search.cube_decisions(boards, stake.repeated(1))
        outcomes = decisions.outcomes[0]
        equity = float(decisions.equities[0])
        if stake.may_double:
            cube = decisions.row(0)
    else:
        outcomes = search.evaluate(boards)[0]
        equity = float(rules.equity(outcomes))

    return Hint(
        position=position,
        dice=None,
        rules=rules,
        stake=stake,
        network=str(judge),
        chances=cumulative_chances(outcomes),
        equity=equity,
        cube=cube,
    )


def hint_for_roll(
    judge: SearchPlayer,
    position: Position,
    dice: Dice,
    rules: Rules,
    stake: Stake | None,
    *,
    top: int | None,
    named: Sequence[Play],
) -> Hint:
    """Lists the `top` plays, or all, and the `named` ones, which are judged at full depth."""
    ranked = rank_plays(judge.search(rules), position, dice, named, stake)
    best = ranked[0]
    shown = [
        each
        for place, each in enumerate(ranked)
        if top is None or place < top or each.play in named
    ]

    spread = best.equity - min(each.equity for each in ranked) if len(ranked) > 1 else None
    remarks = {
        each.play: explain(Decision(each, best, spread, stake=stake), judge)
        for each in ranked
        if each.play in named
    }

    return Hint(
        position=position,
        dice=best.play.dice,
        rules=rules,
        stake=stake,
        network=str(judge),
        chances=best.chances,
        equity=best.equity,
        plays=shown,
        legal_plays=len(ranked),
        remarks=remarks,
    )


def roll_out(
    hint: Hint, player: SearchPlayer, games: int, seed: int, workers: Workers
) -> Iterator[Rollout]:
    """Play out a hint's plays, or its position if it has no dice. Yields the result so far."""
    if len(hint.plays) > MAX_ROLLOUT_PLAYS:
        raise InputError(f"a rollout takes at most {MAX_ROLLOUT_PLAYS} plays: list fewer")
    judge = judge_search(player.at_depth(0), hint.rules)
    roller = Roller(player, judge, games, seed, workers, games_at_once=GAMES_AT_ONCE[player.plies])
    if hint.dice is None:
        return roller.position(hint.position, hint.stake)
    return roller.plays([each.play for each in hint.plays], hint.stake)
