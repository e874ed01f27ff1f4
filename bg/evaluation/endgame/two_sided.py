"""Bear-offs solved for both sides at once, with the cube.

A position's equity is the mean, over the 21 rolls, of the best play's, and then the side on roll
doubles if that gains. Every play leads to a home that comes earlier, so one sweep over the pairs of
homes solves them all, for several cubes at once.

Equities are for the side on roll, from -1 to 1. There are no gammons. They are kept flat, in the
order [waiting node, node on roll, cube]. So what one play is worth against each of the opponent's
nodes lies side by side, and is read a vector at a time.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import widen
from bg.compiled.jit import brief_kernel, inline, kernel
from bg.compiled.simd import load, store, where, zeros
from bg.engine.board import ON_ROLL, WAITING, Indices
from bg.evaluation.outcomes import Floats

NO_DOUBLE = -1
_STRIP = 32  # equities in a vector. Each array has this many to spare at its end


class PlayGraph(NamedTuple):
    """The homes that are solved, called nodes, and the plays that lead to them."""

    nodes: Indices  # each node's home. The first is the empty one, and plays lead to earlier ones
    node_of: NDArray[np.int16]  # each home's node, if it has one
    offsets: Indices  # home h has the plays from offsets[h] to offsets[h + 1], roll after roll
    after: NDArray[np.uint16]  # the node that each play leads to
    ways: Floats  # on a roll's last play, the ways to throw it out of 36. On the others, 0


class Cubes(NamedTuple):
    """The cubes that are followed, with a row for each side. The last is never turned."""

    doubled: Indices  # (2, k): the cube once that side's double is taken, or NO_DOUBLE
    rescale: Floats  # (2, k, 2): the factor and the offset that bring an equity back from there


class Solution(NamedTuple):
    graph: PlayGraph
    cubes: Cubes
    covered: NDArray[np.bool_]  # (2, nodes): those from which each side's plays are all solved
    places: Indices  # (2, nodes): where each side's nodes stand among the equities
    flat: Floats  # the equities

    @classmethod
    def blank(cls, graph: PlayGraph, cubes: Cubes, reached: NDArray[np.bool_]) -> Self:
        """With room for the pairs of the nodes that each side has `reached`."""
        size = reached.sum(axis=1).prod() * cubes.doubled.shape[1]
        flat = np.zeros(size + _STRIP, np.float32)
        return cls(graph, cubes, reached.copy(), reached.cumsum(axis=1) - 1, flat)

    @property
    def equities(self) -> Floats:
        """[waiting node's place, that of the node on roll, cube], before any double."""
        mine, theirs = self.places[:, -1] + 1
        return self.flat[:-_STRIP].reshape(theirs, mine, -1)

    def covers(self, mine: Indices, theirs: Indices) -> bool:
        """Whether it has what `gains` needs for these homes."""
        node_of = self.graph.node_of
        mine_are = self.covered[ON_ROLL, node_of[mine]].all()
        return bool(mine_are and self.covered[WAITING, node_of[theirs]].all())

    def gains(self, mine: Indices, theirs: Indices, cubes: Indices) -> Floats:
        """For pairs of homes: what a cube adds to the last one's equity, with no double first.

        Each side plays one roll from its own home, which so need not be a node.
        """
        replies = np.zeros(len(self.graph.nodes) * self.cubes.doubled.shape[1] + _STRIP, np.float32)
        gains = np.empty(len(mine), np.float32)
        _fill_gains(
            tuple(self.graph),
            tuple(self.cubes),
            self.places,
            self.flat,
            (mine, theirs, cubes),
            replies,
            np.empty(_STRIP, np.float32),
            gains,
        )
        return gains


def solve(graph: PlayGraph, cubes: Cubes) -> Solution:
    """Every pair of nodes."""
    return _solved(graph, cubes, np.ones((2, len(graph.nodes)), np.bool_))


def solve_from(graph: PlayGraph, cubes: Cubes, mine: Indices, theirs: Indices) -> Solution:
    """Only the pairs that can follow these homes, which must be nodes."""
    starts, reached = np.zeros((2, 2, len(graph.nodes)), np.bool_)
    for side, homes in enumerate((mine, theirs)):
        starts[side, graph.node_of[homes]] = True
        _fill_reached(tuple(graph), starts[side], reached[side])
    return _solved(graph, cubes, reached)._replace(covered=starts | reached)


def _solved(graph: PlayGraph, cubes: Cubes, reached: NDArray[np.bool_]) -> Solution:
    mine = Solution.blank(graph, cubes, reached)
    theirs = Solution.blank(graph, cubes, reached[::-1])

    # A side that is off has won. If both are, I was first.
    mine.equities[0] = -1
    mine.equities[:, 0] = 1
    theirs.equities[0] = -1

    nodes = np.flatnonzero(reached[ON_ROLL]), np.flatnonzero(reached[WAITING])
    rolled = np.empty(len(graph.nodes) * cubes.doubled.shape[1] + _STRIP, np.float32)
    _sweep(tuple(graph), tuple(cubes), nodes, mine.places, rolled, (mine.flat, theirs.flat))
    return mine


@brief_kernel
def _fill_reached(graph_fields: Any, starts: NDArray[np.bool_], reached: NDArray[np.bool_]) -> None:
    graph = PlayGraph(*graph_fields)
    for node in range(len(reached) - 1, 0, -1):
        if starts[node] or reached[node]:
            home = graph.nodes[node]
            for play in range(graph.offsets[home], graph.offsets[home + 1]):
                reached[graph.after[play]] = True


@inline
def _roll(
    graph: PlayGraph, home: int, places: Indices, replies: Floats, stride: int, rolled: Floats
) -> None:
    """Fill `rolled` with the equities of rolling in a home, against some nodes and cubes.

    The opponent's equities for the same, once this side is at a node, are at `place * stride`.
    """
    unbeaten = zeros(np.float32, _STRIP) + 1
    for first in range(0, len(rolled), _STRIP):
        total = zeros(np.float32, _STRIP)
        least = unbeaten
        # Here and below, an unsigned index skips the check for a negative one.
        for play in range(np.uint64(graph.offsets[home]), np.uint64(graph.offsets[home + 1])):
            reply = load(replies, places[graph.after[play]] * stride + first, _STRIP)
            least = where(reply < least, reply, least)
            if graph.ways[play]:
                total -= graph.ways[play] * least
                least = unbeaten
        store(rolled, first, total / 36)


@inline
def _double(cubes: Cubes, side: int, rolled: Floats, equities: Floats, stride: int) -> None:
    """Fill the `equities` before the cube decision, against each node that was `rolled` against.

    A double that could be beavered never gains, without gammons.
    """
    width = cubes.doubled.shape[1]
    passed = np.float32(1)
    for cube in range(width):
        doubled = cubes.doubled[side, cube]
        factor = cubes.rescale[side, cube, 0]
        offset = cubes.rescale[side, cube, 1]
        for node in range(len(rolled) // width):
            equity = rolled[np.uint64(node * width + cube)]
            if doubled != NO_DOUBLE:
                taken = rolled[np.uint64(node * width + doubled)] * factor + offset
                equity = max(equity, min(taken, passed))
            equities[np.uint64(node * stride + cube)] = equity


@kernel
def _sweep(
    graph_fields: Any,
    cube_fields: Any,
    nodes: tuple[Indices, Indices],
    places: Indices,
    rolled: Floats,
    equities: tuple[Floats, Floats],
) -> None:
    """Solve my nodes in blocks that lead only to earlier blocks: my turns, and then theirs."""
    graph = PlayGraph(*graph_fields)
    cubes = Cubes(*cube_fields)
    width = cubes.doubled.shape[1]
    mine = nodes[ON_ROLL]
    end = 1
    while end < len(mine):
        start = end
        end += 1
        while end < len(mine) and _latest(graph, mine[end]) < mine[start]:
            end += 1

        ranges = (start, end), (widen(1), len(nodes[WAITING]))
        for side in range(2):
            first, last = ranges[1 - side]  # the opponent's nodes
            replies = equities[1 - side][first * width :]
            their_stride = len(nodes[1 - side]) * width
            my_stride = len(nodes[side]) * width
            held = rolled[: (last - first) * width]
            strips = rolled[: (len(held) + _STRIP - 1) // _STRIP * _STRIP]
            for place in range(*ranges[side]):
                home = graph.nodes[nodes[side][place]]
                _roll(graph, home, places[side], replies, their_stride, strips)
                results = equities[side][first * my_stride + place * width :]
                _double(cubes, side, held, results, my_stride)


@inline
def _latest(graph: PlayGraph, node: int) -> int:
    """The last of the nodes that this one leads to."""
    home = graph.nodes[node]
    latest = 0
    for play in range(graph.offsets[home], graph.offsets[home + 1]):
        latest = max(latest, widen(graph.after[play]))
    return latest


@kernel
def _fill_gains(
    graph_fields: Any,
    cube_fields: Any,
    places: Indices,
    equities: Floats,
    questions: tuple[Indices, Indices, Indices],
    replies: Floats,
    rolled: Floats,
    gains: Floats,
) -> None:
    graph = PlayGraph(*graph_fields)
    cubes = Cubes(*cube_fields)
    width = cubes.doubled.shape[1]
    stride = (places[ON_ROLL, -1] + 1) * width
    mine, theirs, asked = questions
    for pair in range(len(mine)):
        if not pair or mine[pair] != mine[pair - 1] or theirs[pair] != theirs[pair - 1]:
            for play in range(graph.offsets[mine[pair]], graph.offsets[mine[pair] + 1]):
                first = places[ON_ROLL, graph.after[play]] * width
                _roll(graph, theirs[pair], places[WAITING], equities[first:], stride, rolled)
                _double(cubes, widen(WAITING), rolled[:width], replies[first:], width)
            _roll(graph, mine[pair], places[ON_ROLL], replies, width, rolled)
        gains[pair] = rolled[asked[pair]] - rolled[width - 1]
