"""Going through finished games: a step at a time, or from one mistake to the next."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from bg.analysis.decisions import NOT_TURNED, CubeChoice, Judged
from bg.analysis.rating import severity
from bg.engine.game import CubeMove, Game, Move
from bg.engine.position import Play
from bg.errors import InputError, plural
from bg.files import user_path
from bg.formats.match_files import read_games
from bg.play import storage, wording
from bg.play.board_state import BoardState, events
from bg.play.coach import COACH
from bg.play.played_match import YOU, PlayedMatch
from bg.play.saves import COLOURS
from bg.play.study import history
from bg.play.study.kept import KeptMatch

PLAYED = "the play made"  # views of a turn
BETTER = "the better play"
BEFORE = "the roll"


class Replay:
    """A place in some games. `judge` is the only slow call, and may run in another thread."""

    def __init__(
        self,
        games: Sequence[Game],
        seats: Sequence[int] = (0, 1),
        colours: tuple[str, str] = COLOURS,
    ) -> None:
        """It stops at the mistakes of `seats`, and the first of those sits at the bottom."""
        self.games = [game for game in games if game.moves or game.cube_actions]
        if not self.games:
            raise InputError("there is nothing to replay: no game has a play")
        self.seats = seats
        self.colours = colours
        self.number = 0  # of the game
        self.step = 0  # among its plays and cube actions
        self.view = PLAYED
        self._verdicts: dict[int, list[Judged]] = {}

    @classmethod
    def named(cls, name: str, profile: str) -> Self:
        """A match file, or a profile's finished game by its number, 1 being the latest."""
        name = name.strip().strip("\"'")
        if not re.fullmatch("[0-9]{1,9}", name):
            return cls.of_file(user_path(name))
        paths = history.latest_first(profile)
        if not 1 <= int(name) <= len(paths):
            count = plural(len(paths), "finished game")
            raise InputError(f"there is no game {name} to replay: {profile} has {count}")
        return cls.of_match(history.match_at(paths[int(name) - 1]), profile)

    @classmethod
    def of_match(cls, match: PlayedMatch | KeptMatch, profile: str | None = None) -> Self:
        if isinstance(match, KeptMatch):
            return cls(match.games, [YOU], match.colours)
        people = match.setup.people
        seats = people[::-1] if profile and profile == match.setup.guest else people
        return cls([game for game in match.games if game.result], seats, match.colours)

    @classmethod
    def of_file(cls, path: Path) -> Self:
        records = read_games(path)
        faults = [fault.message for record in records for fault in record.faults]
        if faults and not any(record.game.moves for record in records):
            raise InputError(f"{path} has no play to show: {faults[0]}")
        if faults:
            count = plural(len(faults), "fault")
            storage.notices.warning("%s has %s, which gammon review lists.", path, count)
        return cls([record.game for record in records])

    @classmethod
    def of_play(cls, match: PlayedMatch, seat: int, judged: Judged) -> Self:
        """One judged play, to set beside the better one."""
        assert isinstance(judged.choice, Play)
        stake = judged.stake and judged.stake.seen_by(seat)
        game = Game(
            match.names, match.rules, [Move(seat, judged.choice)], stake, start=judged.position
        )
        replay = cls([game], [seat], match.colours)
        replay._verdicts[0] = [replace(judged, move=0, seat=seat)]
        replay.view = BETTER
        return replay

    @property
    def game(self) -> Game:
        return self.games[self.number]

    @property
    def steps(self) -> int:
        return len(self.game.moves) + len(self.game.cube_actions)

    @property
    def near(self) -> int:
        return self.seats[YOU]

    @property
    def actor(self) -> int:
        return self.event()[1].seat

    @property
    def is_one_play(self) -> bool:
        return len(self.games) == self.steps == 1

    @property
    def is_judged(self) -> bool:
        return self.number in self._verdicts

    def judge(self, number: int) -> list[Judged]:
        if number not in self._verdicts:
            self._verdicts[number] = list(COACH.review(self.games[number]).decisions)
        return self._verdicts[number]

    # Moving

    def go(self, steps: int) -> bool:
        """One step on or back, into another game if need be. False at either end."""
        if 0 <= self.step + steps < self.steps:
            self.go_to(self.number, self.step + steps)
        elif 0 <= self.number + steps < len(self.games):
            self.go_to(self.number + steps, 0 if steps > 0 else -1)
        else:
            return False
        return True

    def go_to(self, number: int, step: int = 0) -> None:
        self.number = min(max(number, 0), len(self.games) - 1)
        self.step = step % self.steps
        self.view = PLAYED

    def find_mistake(self, direction: int) -> tuple[int, int] | None:
        """The game and step of the next mistake, or the one before. It judges what it must."""
        here = (self.number, self.step)
        end = len(self.games) if direction > 0 else -1
        for number in range(here[0], end, direction):
            self.judge(number)
            steps = list(enumerate(events(self.games[number])))
            for step, (index, event) in steps[::direction]:
                place = (number, step)
                beyond = place > here if direction > 0 else place < here
                if beyond and any(map(self.is_mistake, self._verdicts_on(number, index, event))):
                    return place
        return None

    def is_mistake(self, judged: Judged) -> bool:
        """Whether it is one to stop at."""
        return judged.costly and judged.seat in self.seats

    def next_view(self) -> None:
        self.view = self._following_view()

    def _following_view(self) -> str:
        if not isinstance(self.event()[1], Move):
            return PLAYED
        if not self.has_better():
            views = [PLAYED, BEFORE]
        elif self.is_one_play:
            views = [PLAYED, BETTER]
        else:
            views = [PLAYED, BETTER, BEFORE]
        return views[(views.index(self.view) + 1) % len(views)]

    # Showing

    def verdicts(self) -> list[Judged]:
        """What is worth saying about this step. A roll can have a missed double before it."""
        found = self._verdicts_on(self.number, *self.event())
        return [judged for judged in found if severity(judged.loss)]

    def has_better(self) -> bool:
        return self._better() is not None

    def board_state(self) -> BoardState:
        index, event = self.event()
        if isinstance(event, CubeMove):
            before = BoardState.before_roll(event.doubler, event.position, event.stake)
            return before._replace(offered=True)
        better = self._better() if self.view == BETTER else None
        stake = self.game.stake_at(index)
        return BoardState.of_play(event.seat, better or event.play, stake, made=self.view != BEFORE)

    def space_shows(self) -> str:
        view = self._following_view()
        return "" if view == self.view else f"Space shows {view}."

    def place(self) -> str:
        if self.is_one_play:
            return ""
        step = f"{self.step + 1} of {self.steps}"
        if len(self.games) == 1:
            return f"Step {step}"
        return f"Game {self.number + 1} of {len(self.games)}, step {step}"

    def caption(self) -> str:
        """What the board shows."""
        _, event = self.event()
        name = self.game.names[event.seat]
        if isinstance(event, CubeMove):
            return wording.cube_action(name, event)
        if self.view == BEFORE:
            return f"{name} to play {wording.roll(event.play.dice)}."
        if self.view == BETTER:
            return f"The better play of {wording.roll(event.play.dice)}: {self._better()}."
        return wording.played(name, event.play)

    def ending(self) -> str:
        """The result, at a game's last step."""
        last = self.step == self.steps - 1
        return wording.result(self.game) if last and self.game.winner is not None else ""

    def event(self) -> tuple[int, Move | CubeMove]:
        """This step, and the number of plays that came before it."""
        return events(self.game)[self.step]

    def _better(self) -> Play | None:
        plays = (judged.better for judged in self.verdicts())
        return next((play for play in plays if isinstance(play, Play)), None)

    def _verdicts_on(self, number: int, index: int, event: Move | CubeMove) -> list[Judged]:
        verdicts = self._verdicts.get(number, ())
        return [judged for judged in verdicts if judged.move == index and _is_on(judged, event)]


def _is_on(judged: Judged, event: Move | CubeMove) -> bool:
    """Within one turn. A cube that was not turned is no step, so it goes with the play."""
    if isinstance(event, CubeMove):
        return isinstance(judged, CubeChoice) and judged.action == event.action
    return not isinstance(judged, CubeChoice) or judged.action in NOT_TURNED


def remark(judged: Judged) -> str:
    return f"{severity(judged.loss).capitalize()}: {COACH.explain(judged)}"
