"""Answers about the plays of one roll in a replay."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bg.analysis.hints import text
from bg.analysis.hints.hint import Hint
from bg.analysis.hints.judging import hint_for_roll
from bg.analysis.rollout import Rollout
from bg.engine.notation import read_hops
from bg.engine.position import Play
from bg.engine.stake import Stake
from bg.errors import IllegalPlayError, plural
from bg.evaluation.ranked_plays import RankedPlay
from bg.play import wording
from bg.play.board_state import BoardState
from bg.play.coach import HINTS
from bg.play.study.answers import (
    Answer,
    Sketch,
    TurnIds,
    games_so_far,
    give_or_take,
    judged_by,
    placing,
    rolled_out,
)
from bg.players.search_player import SearchPlayer


@dataclass(frozen=True)
class AskedRoll:
    """The play that was made, and those typed in its place. Whatever takes a judge is slow."""

    name: str  # of the mover
    seat: int
    made: Play
    stake: Stake | None  # as the mover saw it, or None if the game is judged without one
    typed: tuple[Play, ...] = ()
    is_answer: bool = False  # it was made a moment ago, in the quiz or in a game

    @property
    def _title(self) -> str:
        return "Your choice just now" if self.is_answer else "The play made"

    def read(self, typed: str) -> Play:
        """A play in the mover's own numbers. Those of the other side are a likely slip."""
        made = self.made
        hops = read_hops(typed, made.dice)
        if hops and all(hop.source < hop.target for hop in hops):
            raise IllegalPlayError(f"use the numbers of {self.name}, who moves from 24 down to 1")
        return made.before.parse_play(typed, made.dice, made.rules)

    def sketch(self, play: Play | None = None) -> Sketch:
        """The roll before it is played, or with a typed play on the board."""
        roll = wording.roll(self.made.dice)
        if play is None:
            state = BoardState.of_play(self.seat, self.made, self.stake, made=False)
            return Sketch(state, f"{self.name} to play {roll}.")
        state = BoardState.of_play(self.seat, play, self.stake)
        return Sketch(state, f"Your play of {roll} for {self.name}: {play}.")

    def verdict(self, judge: SearchPlayer, play: Play) -> Answer:
        """On one of the typed plays."""
        hint = self._hint(judge)
        ranking = [f"{play} is {_placing(hint, play)}."]
        if play != self.made:
            ranking.append(f"{self._title}, {self.made}, is {_placing(hint, self.made)}.")

        remark = hint.remarks[play]
        wide = [ranking[0], remark, wording.joined(*ranking[1:], judged_by(hint))]
        narrow = [ranking[0], "", remark, "", *ranking[1:]]
        return Answer(f"Yours, by {hint.network}", wide, narrow)

    def listing(self, judge: SearchPlayer) -> Answer:
        """The best plays, the one made and those typed."""
        hint = self._hint(judge)
        listed = self._listed(hint)
        count = plural(hint.legal_plays, "legal play") if self.made.steps else "no legal move"
        heading = f"{self.name} has {count} with {wording.roll(self.made.dice)}."
        typed = (play for play in self.typed if play != self.made)
        made = f"{self._title}, {self.made}, is {_placing(hint, self.made)}."
        wide = [
            wording.joined(heading, judged_by(hint), "Chances are in %."),
            text.plays_table(list(listed.values()), self.stake),
            *(f"Your play, {play}, is {_placing(hint, play)}." for play in typed),
            wording.joined(made, hint.remarks[self.made]),
        ]

        narrow = [count.capitalize(), "   wins equity"]
        for rank, each in listed.items():
            worth = f"{each.equity:+z.3f}" if rank == 1 else f"loses {each.loss:.3f}"
            narrow += [self._label(rank, each.play), f"{each.win:7.1%} {worth}"]
        return Answer(f"Hint, by {hint.network}", wide, narrow)

    def rollout(self, judge: SearchPlayer, games: int, workers: int | None) -> Iterator[Answer]:
        """Of the plays that `listing` has. Yields the result so far."""
        hint = self._hint(judge)
        hint = replace(hint, plays=list(self._listed(hint).values()))
        for rollout in rolled_out(hint, judge, games, workers):
            wide = [*text.rollout_text(rollout).split("\n\n"), f"{self._title} was {self.made}."]
            narrow = [games_so_far(rollout, games), *self._rolled_rows(rollout)]
            yield Answer("Rollout", wide, narrow, rollout.games)

    def ids(self) -> TurnIds:
        return TurnIds.of(self.made.before, self.made.dice, self.stake)

    def _hint(self, judge: SearchPlayer) -> Hint:
        """With every play, in order of merit."""
        made = self.made
        named = [made, *self.typed]
        return hint_for_roll(
            judge, made.before, made.dice, made.rules, self.stake, top=None, named=named
        )

    def _listed(self, hint: Hint) -> dict[int, RankedPlay]:
        """By rank."""
        return {
            rank: each
            for rank, each in enumerate(hint.plays, 1)
            if rank <= HINTS or each.play in hint.remarks
        }

    def _rolled_rows(self, rollout: Rollout) -> list[str]:
        rows = []
        for rank, rolled in enumerate(rollout.plays, 1):
            worth = f"loses {rolled.loss:.3f}{give_or_take(rolled.loss_ci95)}"
            if rank == 1:
                worth = f"{rolled.equity:+z.3f}{give_or_take(rolled.equity_ci95)}"
            rows += [self._label(rank, rolled.play), f" {worth}"]
        return rows

    def _label(self, rank: int, play: Play) -> str:
        whose = " (made)" if play == self.made else " (yours)" if play in self.typed else ""
        return f"{rank}. {play}{whose}"


def _placing(hint: Hint, play: Play) -> str:
    rank = [each.play for each in hint.plays].index(play) + 1
    return placing(rank, hint.legal_plays, hint.plays[rank - 1].loss)
