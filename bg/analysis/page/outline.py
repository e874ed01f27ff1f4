"""What a page holds: its matches, their games and turns, who sits where, and the addresses."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bg.analysis.page.sums import PlayerSums
from bg.analysis.page.turns import ReviewedTurn, reviewed_turns
from bg.analysis.review.game import GameReview
from bg.analysis.review.match_file import Review
from bg.engine.svg import FAR, NEAR
from bg.evaluation.search import Search
from bg.formats.record import Fault, RecordedGame


class Person(NamedTuple):
    name: str
    namesake: bool  # the second of two in a game that have one name


@dataclass(frozen=True)
class PageTurn:
    address: str
    turn: ReviewedTurn
    person: Person  # who chose
    side: int  # where that person sits: NEAR or FAR
    mover: int  # where the side on roll sits
    chances: float  # of the near side, after the turn
    gap: list[Fault]  # why a turn just before this one is missing


@dataclass(frozen=True)
class PageGame:
    record: RecordedGame
    people: tuple[Person, Person]  # near, then far
    turns: list[PageTurn]
    # Of the near side, since a resignation may settle what the turns left open.
    final_chances: float


@dataclass(frozen=True)
class PageMatch:
    review: Review
    games: list[PageGame]  # those that have a turn to show
    at_score: bool  # the chances are those of winning the match, and not each game

    @functools.cached_property
    def turns(self) -> list[PageTurn]:
        return [turn for game in self.games for turn in game.turns]

    def side_of(self, person: Person) -> int:
        return next(game.people.index(person) for game in self.games if person in game.people)


class Outline:
    def __init__(self, reviews: Sequence[Review], search: Search) -> None:
        self._search = search
        games = Counter(
            person for review in reviews for game in review.games for person in _people(game)
        )
        # Whoever played most comes first, and so sits near in every match of theirs.
        self.people = [person for person, _ in games.most_common()]

        self.matches: list[PageMatch] = []
        for review in reviews:
            prefix = f"match-{len(self.matches) + 1}-" if self.matches else ""
            match = self._match(review, prefix)
            if match.games:
                self.matches.append(match)

    def sums(self, matches: Sequence[PageMatch]) -> dict[Person, PlayerSums]:
        """Of everybody who played in these."""
        played = {person for match in matches for game in match.games for person in game.people}
        turns: dict[Person, list[ReviewedTurn]] = {
            person: [] for person in self.people if person in played
        }
        for match in matches:
            for shown in match.turns:
                turns[shown.person].append(shown.turn)
        return {person: PlayerSums(own) for person, own in turns.items()}

    def _match(self, review: Review, prefix: str) -> PageMatch:
        at_score = all(game.stake and game.stake.length for game in review.games)
        games = []
        for number, (record, game) in enumerate(zip(review.records, review.games, strict=True), 1):
            first, second = sorted(_people(game), key=self.people.index)
            turns = list(self._turns(record, game, first, at_score, f"{prefix}game-{number}"))
            if turns:
                final = turns[-1].chances
                if record.result and (not at_score or match_score(record)):
                    final = float(_people(game)[record.result.winner] == first)
                games.append(PageGame(record, (first, second), turns, final))
        return PageMatch(review, games, at_score)

    def _turns(
        self, record: RecordedGame, game: GameReview, near: Person, at_score: bool, address: str
    ) -> Iterator[PageTurn]:
        people = _people(game)
        sides = [NEAR if person == near else FAR for person in people]
        for number, turn in enumerate(reviewed_turns(game), 1):
            mover = sides[turn.seat_on_roll]
            chances = turn.match_chances(self._search) if at_score else turn.game_chances()
            yield PageTurn(
                address=f"{address}-turn-{number}",
                turn=turn,
                person=people[turn.seat],
                side=sides[turn.seat],
                mover=mover,
                chances=chances if mover == NEAR else 1 - chances,
                gap=_gap_before(record, turn.play.move) if turn.play else [],
            )


def match_score(record: RecordedGame) -> tuple[int, int] | None:
    """The winner's points and the loser's, if this game ended a match."""
    stake = record.game.stake
    if not (record.result and stake and stake.length):
        return None
    winner, points = record.result
    won = stake.score[winner] + points
    return (won, stake.score[1 - winner]) if won >= stake.length else None


def _gap_before(record: RecordedGame, move: int) -> list[Fault]:
    moves = record.game.moves
    if not move or moves[move].play.before == moves[move - 1].play.after:
        return []
    first, last = record.lines[move - 1 : move + 1]
    return [fault for fault in record.faults if first <= fault.line <= last]


def _people(review: GameReview) -> tuple[Person, Person]:
    """By seat."""
    first, second = review.game.names
    return Person(first, namesake=False), Person(second, namesake=first == second)
