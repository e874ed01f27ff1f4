"""Answers about the cube at one turn of a replay."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bg.analysis.decisions import ANSWERS, CubeChoice, CubeToJudge, judge_cubes
from bg.analysis.hints import text
from bg.analysis.hints.hint import Hint
from bg.analysis.hints.judging import hint_before_roll
from bg.analysis.rollout import Rollout
from bg.analysis.tutor.remarks import explain
from bg.engine.position import Position
from bg.engine.rules import STANDARD
from bg.engine.stake import Stake
from bg.engine.step import Action
from bg.errors import InputError
from bg.play import wording
from bg.play.board_state import BoardState
from bg.play.study.answers import (
    Answer,
    Sketch,
    TurnIds,
    games_so_far,
    give_or_take,
    judged_by,
    naming_opponent,
    placing,
    rolled_out,
)
from bg.players.search_player import SearchPlayer

_ROLLED = {"no_double": "No double", "double_take": "Double, take", "position": "Equity"}


@dataclass(frozen=True)
class AskedCube:
    """A double, made or not, and its answer. Whatever takes a judge is slow."""

    names: tuple[str, str]  # the doubler first
    seat: int  # of the doubler, whose side the position and the stake are seen from
    position: Position
    stake: Stake  # before any double
    made: Action  # at this step

    def check(self, action: Action) -> None:
        """What the record has was allowed, whatever its stake says."""
        stake = self.stake
        if action == Action.BEAVER:
            allowed = stake.beavers or self.made == action
        elif action in (Action.RACCOON, Action.NO_RACCOON):
            allowed = stake.may_raccoon or self.made == Action.RACCOON
        else:
            allowed = True
        if not allowed:
            word = "beaver" if action == Action.BEAVER else "raccoon"
            raise InputError(f"this game allows no {word} here")

    def sketch(self, action: Action | None = None) -> Sketch:
        """The board before the roll, with the cube on offer if a typed action needs that."""
        state = BoardState.before_roll(self.seat, self.position, self.stake)
        if action is None:
            return Sketch(state, f"{self.names[0]} is on roll, and may double.")
        state = state._replace(offered=action != Action.NO_DOUBLE)
        return Sketch(state, f"Your choice for {self._chooser(action)}: {action.word}.")

    def verdict(self, judge: SearchPlayer, action: Action) -> Answer:
        """On a typed action."""
        hint = self._hint(judge)
        judged = self._judged(judge, action)
        ranking = f"{action.word.capitalize()} is {_placing(judged)}."
        remark = explain(judged, judge)
        wide = [ranking, remark, *self._figures(hint, judged)]
        narrow = [ranking, "", remark, "", *self._rows(judged)]
        return Answer(f"Yours, by {hint.network}", wide, narrow)

    def listing(self, judge: SearchPlayer) -> Answer:
        """The equities, and what the action that was made lost."""
        hint = self._hint(judge)
        judged = self._judged(judge, self.made)
        made = f"{self._chooser(self.made)} chose {self.made.word}, which is {_placing(judged)}."
        wide = [*self._figures(hint, judged), wording.joined(made, explain(judged, judge))]
        narrow = [_best(hint), *self._rows(judged), "", made, "", self._take_point(hint)]
        return Answer(f"Cube, by {hint.network}", wide, narrow)

    def rollout(self, judge: SearchPlayer, games: int, workers: int | None) -> Iterator[Answer]:
        """Yields the result so far."""
        searched = self._hint(judge)
        made = f"{self._chooser(self.made)} chose {self.made.word}."
        for rollout in rolled_out(searched, judge, games, workers):
            hint = replace(searched, rollout=rollout)
            verdict = str(hint.verdict).replace("\n", " ") if hint.verdict else _best(hint)
            wide = [
                *text.rollout_text(rollout).split("\n\n"),
                wording.joined(f"Equities are for {self.names[0]}.", self._take_point(hint)),
                wording.joined(verdict, made),
            ]
            rows = [f"For {self.names[0]}:", *_rolled_rows(rollout)]
            narrow = [games_so_far(rollout, games), *rows, "", verdict]
            yield Answer("Cube rollout", wide, narrow, rollout.games)

    def ids(self) -> TurnIds:
        return TurnIds.of(self.position, None, self.stake)

    def _hint(self, judge: SearchPlayer) -> Hint:
        return hint_before_roll(judge, self.position, STANDARD, self.stake)

    def _judged(self, judge: SearchPlayer, action: Action) -> CubeChoice:
        asked = CubeToJudge(action, self.position, self.stake)
        return judge_cubes(judge.search(STANDARD), [asked])[0]

    def _chooser(self, action: Action) -> str:
        return self.names[action in ANSWERS]

    def _figures(self, hint: Hint, judged: CubeChoice) -> list[str]:
        heading = f"Equities are for {self.names[0]}. {judged_by(hint)}"
        table = text.cube_table(judged.equities, self.stake)
        return [heading, table, wording.joined(self._take_point(hint), _best(hint))]

    def _take_point(self, hint: Hint) -> str:
        point = hint.take_point
        if point is None:
            return ""
        return naming_opponent(text.take_point_text(point, bool(hint.rollout)), self.names[1])

    def _rows(self, judged: CubeChoice) -> list[str]:
        cube = judged.equities
        equities = {
            "No double": cube.no_double,
            "Double, take": cube.double_take,
            "Double, pass": cube.double_pass,
        }
        if cube.double_beaver is not None:
            equities["Beavered"] = cube.double_beaver
        rows = (f"{name:13}{equity:+z.3f}" for name, equity in equities.items())
        return [f"For {self.names[0]}:", *rows]


def _placing(judged: CubeChoice) -> str:
    options = judged.options
    rank = 1 + sum(equity > options[judged.action] for equity in options.values())
    return placing(rank, len(options), judged.loss)


def _best(hint: Hint) -> str:
    """A record can have a double that could gain nothing."""
    if hint.verdict is None:
        return "No double could gain anything here."
    return f"Best: {hint.verdict.action}."


def _rolled_rows(rollout: Rollout) -> list[str]:
    rows = []
    for name, rolled in rollout.equities.items():
        if name in _ROLLED:
            rows += [_ROLLED[name], f" {rolled.equity:+z.3f}{give_or_take(rolled.ci95)}"]
    return rows
