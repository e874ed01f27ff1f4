"""What plays and cube decisions lose in bear-offs that are too large to be solved in play.

The answers come from the same solver, given every play of up to nine checkers a side. For each
stake that takes half a minute and 2 GB. The first side has 7 to 9 checkers, and the other up to 9.
"""

import argparse
from typing import NamedTuple

import numpy as np

import bg
from bg.engine.board import ON_ROLL, WAITING, Boards
from bg.engine.dice import ALL_ROLLS, ROLL_WAYS, Rolls
from bg.engine.moves import expand
from bg.engine.stake import Stake
from bg.evaluation.cube.bearoffs import family_of
from bg.evaluation.cube.model import shipped_cube
from bg.evaluation.cube.situations import situations_of
from bg.evaluation.endgame import graphs, one_sided, two_sided
from bg.evaluation.outcomes import Floats
from bg.evaluation.search import Search

CHECKERS = 9
STAKES = {"money": Stake(), "5-away 5-away": Stake.at(away=(5, 5))}  # the same for both sides


class Problems(NamedTuple):
    """With the cube in the middle."""

    doubles: Boards  # where the side on roll wins 55 to 85%
    no_double: Floats
    double_take: Floats
    turns: Boards  # where it wins 10 to 90%
    rolls: Rolls
    cubeful: Floats  # the equity of each play, in the order of `expand`
    cubeless: Floats


def problems(stake: Stake, count: int) -> Problems:
    homes = one_sided.all_homes()
    checkers = homes.sum(axis=1)
    graph = graphs.graph_of(np.flatnonzero(checkers <= CHECKERS))
    family = family_of(shipped_cube().table, frozenset(situations_of(stake.repeated(1)).tolist()))
    solution = two_sided.solve(graph, family.cubes)

    # As in play, homes with few pips are the more likely.
    random = np.random.default_rng(0)
    weights = np.exp(-one_sided.home_pips(homes) / 8) * (checkers > 0) * (checkers <= CHECKERS)
    larger = weights * (checkers > graphs.SMALL_CHECKERS)
    pairs = [random.choice(len(homes), 30 * count, p=x / x.sum()) for x in (larger, weights)]
    mine, theirs = random.permuted(pairs, axis=0)
    boards = one_sided.boards_with(homes[mine])
    boards[:, WAITING] = one_sided.boards_with(homes[theirs])[:, ON_ROLL]
    no_cube = len(family.situations)
    dead = solution.equities[graph.node_of[theirs], graph.node_of[mine], no_cube]

    doubles = np.flatnonzero((dead > 0.1) & (dead < 0.7))[:count]
    held, taken = (
        dead[doubles] + solution.gains(mine[doubles], theirs[doubles], np.full(len(doubles), cube))
        for cube in (0, family.cubes.doubled[ON_ROLL, 0])
    )
    factor, offset = family.cubes.rescale[ON_ROLL, 0]
    taken = taken * factor + offset

    turns = boards[abs(dead) < 0.8][:count]
    rolls = random.choice(ALL_ROLLS, len(turns), p=ROLL_WAYS / 36)
    after = expand(turns, rolls, bg.STANDARD).after
    sides = (graph.node_of[one_sided.home_indices(after, side)] for side in (WAITING, ON_ROLL))
    plays = -solution.equities[tuple(sides)]
    return Problems(boards[doubles], held, taken, turns, rolls, plays[:, 0], plays[:, no_cube])


def cube_losses(search: Search, stake: Stake, given: Problems) -> Floats:
    """By the choice to double, plus by the answer if there should be a double."""
    found = search.cube_decisions(given.doubles, stake.repeated(len(given.doubles)))
    doubled = np.minimum(given.double_take, 1)
    made = np.where(found.doubles, doubled, given.no_double)
    by_answer = np.where(found.takes, given.double_take, 1) - doubled
    return np.maximum(given.no_double, doubled) - made + by_answer * (doubled >= given.no_double)


def play_losses(search: Search, stake: Stake | None, given: Problems) -> Floats:
    stakes = stake.repeated(len(given.turns)) if stake else None
    ranking = search.rank(given.turns, given.rolls, settle_early=True, stakes=stakes)
    true = given.cubeful if stake else given.cubeless
    return np.maximum.reduceat(true, ranking.plays.offsets[:-1]) - true[ranking.best()]


def report(name: str, stake: Stake, given: Problems) -> None:
    for plies in (0, 2):
        search = bg.load_network("net").at_depth(plies).search(bg.STANDARD)
        losses = {
            "cube decisions": cube_losses(search, stake, given),
            "plays": play_losses(search, stake, given),
            "cubeless plays": play_losses(search, None, given),
        }
        for kind, lost in losses.items():
            print(
                f"{name}, @{plies}, {len(lost):,} {kind}: mean loss {lost.mean():.5f},"
                f" {np.mean(lost > 0.01):.2%} over 0.01, worst {lost.max():.3f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    count = parser.parse_args().count
    for name, stake in STAKES.items():
        report(name, stake, problems(stake, count))


if __name__ == "__main__":
    main()
