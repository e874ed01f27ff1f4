"""Where a network misjudges: its cubeless values against its own rollouts, from odd starts.

A gap is the value less the rollout, for the side on roll. The largest of many short rollouts is
mostly noise, so those that look worst are rolled out again, for longer and on other dice.
"""

import argparse
import itertools
from collections.abc import Callable

import numpy as np

import bg
from bg.analysis.rollout import RolledEquity, Roller
from bg.arena.games import play_games
from bg.arena.luck import judge_search
from bg.engine.board import BAR, CHECKERS, OFF, START, Board, in_contact, turned
from bg.engine.dice import checked_seed, game_keys
from bg.parallel.workers import Workers
from bg.players.search_player import SearchPlayer
from bg.train import starts

PRIME = 6
FRONTS = range(2, 14)  # a prime's lowest point, up to where it touches the other side's home
# What the trapped side has at home, by point. Its checkers that are in neither place are off.
HOMES = (
    {1: 7, 2: 6},
    {1: 5, 2: 4, 3: 4},
    {1: 2, 2: 2, 3: 2, 4: 2, 5: 2, 6: 3},
    {1: 3, 2: 3, 3: 2},
)
MADE_UP = {
    "containment": starts.containment_board,
    "back games": starts.back_game_board,
    "shuffled": starts.shuffled_board,
    "varied": starts.varied_board,
}
SECOND_LOOKS = 3
LONGER = 4  # times the games, in a second look


def behind_a_prime(front: int, home: dict[int, int], stragglers: int) -> Board:
    """The side with the prime is on roll, and has its three spares just behind it."""
    board = np.zeros_like(START)
    board[0, front : front + PRIME] = 2
    board[0, min(front + PRIME, BAR - PRIME - 1)] += 3
    board[1, BAR - 1] = stragglers
    for point, checkers in home.items():
        board[1, point] = checkers
    left = CHECKERS - board[1].sum()
    board[1, OFF if left > 1 else 1] += left
    return board


def primes(count: int, rng: np.random.Generator) -> list[Board]:
    """Each front in turn, with either side on roll."""
    boards = []
    for front in itertools.islice(itertools.cycle(FRONTS), count):
        board = behind_a_prime(front, HOMES[rng.integers(len(HOMES))], int(rng.integers(1, 3)))
        boards.append(turned(board) if rng.random() < 0.5 else board)
    return boards


def weak_play(count: int, rng: np.random.Generator) -> list[Board]:
    """Positions with contact from games between `easy` and `random`."""
    players = bg.load_player("easy"), bg.load_player("random")
    plies = play_games(players, game_keys(int(rng.integers(2**62)), range(count)), bg.STANDARD)
    boards = np.concatenate([ply.boards for ply in plies])
    return list(rng.choice(boards[in_contact(boards)], count, replace=False))


def made_up(kind: str) -> Callable[[int, np.random.Generator], list[Board]]:
    return lambda count, rng: [MADE_UP[kind](rng) for _ in range(count)]


KINDS = {"primes": primes, "weak play": weak_play} | {kind: made_up(kind) for kind in MADE_UP}


def rolled(network: SearchPlayer, board: Board, games: int, workers: Workers) -> RolledEquity:
    judge = judge_search(network, bg.STANDARD)
    roller = Roller(network, judge, games, checked_seed(None), workers)
    *_, rollout = roller.position(bg.Position.from_board(board))
    return rollout.equities["position"]


def report(network: SearchPlayer, boards: list[Board], games: int, workers: Workers) -> None:
    positions = [bg.Position.from_board(board) for board in boards]
    values = network.equity(positions)
    gaps = values - [rolled(network, board, games, workers).equity for board in boards]
    print(f"  mean size of a gap, with the rollouts' noise: {np.abs(gaps).mean():.3f}")

    for row in np.argsort(-np.abs(gaps))[:SECOND_LOOKS]:
        equity, (low, high) = rolled(network, boards[row], LONGER * games, workers)
        value = values[row]
        print(
            f"  {positions[row].id}  value {value:+.3f}, gap {value - equity:+.3f}"
            f" ({value - high:+.3f} to {value - low:+.3f})",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", default="net")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--positions", type=int, default=48, help="of each kind")
    parser.add_argument("--games", type=int, default=128, help="in a first rollout")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()

    network = bg.load_network(args.network)
    with Workers(args.workers) as workers:
        for kind in args.kinds:
            print(kind)
            boards = KINDS[kind](args.positions, np.random.default_rng(0))
            report(network, boards, args.games, workers)


if __name__ == "__main__":
    main()
