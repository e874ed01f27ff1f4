"""How well races to save a gammon are counted, on the turns of self-play.

With two more rolls for the saver at most, the answers come from a count of every play of both
sides. Longer races are too large for that. Their answers come from the saver's own table, computed
with the near tier's kinds of home out to beyond the far tier, which takes a minute and 2 GB.
"""

import argparse
from collections.abc import Callable

import numpy as np

import bg
from bg.arena.games import play_games
from bg.engine.board import HOME, OFF, ON_ROLL, WAITING, Boards, in_contact
from bg.engine.dice import Rolls, game_keys
from bg.engine.moves import expand
from bg.evaluation.endgame import one_sided, saving
from bg.evaluation.endgame.bounds import ESCAPED
from bg.evaluation.endgame.storage import CERTAIN
from bg.evaluation.outcomes import LOSE_BACKGAMMON, LOSE_GAMMON, Floats
from bg.evaluation.search import Search
from bg.players.names import load_model
from tests.evaluation.endgame.reference import extra_points, side
from tests.helpers import position

WIDER_BUDGET = 58
SHORT_WINNERS = ({1: 5}, {1: 3, 2: 2}, {1: 6}, {1: 2, 2: 2})  # off in three rolls, however played


def saving_turns(games: int) -> tuple[Boards, Rolls]:
    """Those on which a gammon is in doubt, and contact is over."""
    net = bg.load_player("net")
    plies = list(play_games((net, net), game_keys(1, range(games)), bg.STANDARD))
    boards = np.concatenate([ply.boards for ply in plies])
    rolls = np.concatenate([ply.rolls for ply in plies])
    gammons = net.evaluator.evaluate(boards)[:, LOSE_GAMMON:].sum(axis=1)
    chosen = ~in_contact(boards) & (gammons > 0.01) & (gammons < 0.99)
    return boards[chosen], rolls[chosen]


def by_counting(after: Boards) -> Floats:
    """The points that the side on roll wins beyond a single game."""
    sides = ([side(dict(enumerate(checkers[1:], 1))) for checkers in board] for board in after)
    return np.array([extra_points(*each) for each in sides])


def by_wider_table() -> Callable[[Boards], Floats]:
    """What gives the chance that the side on roll wins a gammon or more."""
    chances, kinds = saving.count_tier(WIDER_BUDGET, saving.near_kind)
    sets = saving.outsider_sets(WIDER_BUDGET)[:, 1:].astype(np.int8)
    rows = {each.tobytes(): row for row, each in enumerate(sets)}

    def gammons(after: Boards) -> Floats:
        savers = after[:, WAITING]
        outsiders = [rows[each.tobytes()] for each in savers[:, HOME + 1 : 25]]
        homes = one_sided.home_indices(one_sided.boards_with(savers[:, 1 : HOME + 1]), ON_ROLL)
        unsaved = 1 - chances[outsiders, kinds[homes]] / CERTAIN
        off = one_sided.table()[one_sided.home_indices(after, ON_ROLL), 1 : saving.ROLLS + 2]
        return (off[:, 0] + (np.diff(off) * unsaved).sum(axis=1)) * (savers[:, OFF] == 0)

    return gammons


def report(title: str, boards: Boards, rolls: Rolls, truth: Callable[[Boards], Floats]) -> None:
    model = load_model("net").model
    searches = {
        "no tables": Search(model.network, bg.STANDARD),
        "@0": model.search(bg.STANDARD),
        "@2": model.search(bg.STANDARD, 2),
    }
    plays = expand(boards, rolls, bg.STANDARD)
    true = truth(plays.after)
    least = np.minimum.reduceat(true, plays.offsets[:-1])
    backgammon = 2 if truth is by_counting else 1
    print(f"{title}: {len(boards)} turns")
    for name, search in searches.items():
        ranking = search.rank(boards, rolls)
        best = ranking.best()
        lost = true[best] - least
        found = ranking.outcomes[best]
        error = abs(found[:, LOSE_GAMMON] + backgammon * found[:, LOSE_BACKGAMMON] - true[best])
        print(
            f"  {name:9} error {error.mean():.5f}, at most {error.max():.4f};"
            f" a play loses {lost.mean():.5f}, at most {lost.max():.4f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2500)
    parser.add_argument("--counted", type=int, default=24, help="turns to count in full, slowly")
    args = parser.parse_args()

    boards, rolls = saving_turns(args.games)
    costs = boards[:, ON_ROLL, HOME:25] @ saving.COSTS
    costs[boards[:, WAITING, HOME + 1 :].any(axis=1)] = 999  # the winner is not home yet
    near, far = saving.BUDGETS
    shares = f"{np.mean(costs <= near):.0%} near, {np.mean(costs <= far):.0%} counted"
    print(f"{len(boards) / args.games:.2f} such turns a game: {shares}", flush=True)

    rows = np.flatnonzero((costs <= near) & ~boards[:, ON_ROLL, 23:].any(axis=1))[: args.counted]
    short = boards[rows]
    winners = [position({}, each).board[WAITING] for each in SHORT_WINNERS]
    short[:, WAITING] = np.resize(winners, short[:, WAITING].shape)
    if len(rows):
        report("near, and short", short, rolls[rows], by_counting)

    wider = by_wider_table()
    no_backgammon = ~boards[:, ON_ROLL, ESCAPED + 1 :].any(axis=1)  # which it would not weigh
    ranges = {"near": (-1, near), "far": (near, far), "just beyond": (far, WIDER_BUDGET)}
    for title, (low, high) in ranges.items():
        chosen = no_backgammon & (costs > low) & (costs <= high)
        report(title, boards[chosen], rolls[chosen], wider)


if __name__ == "__main__":
    main()
