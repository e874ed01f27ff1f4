"""What is kept of one game's review: its sums, its dice and its blunders."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from bg.analysis.decisions import CubeChoice, Judged, PlayToJudge
from bg.analysis.kinds import CUBE
from bg.analysis.rating import BLUNDER, Tally
from bg.analysis.review.game import GameReview
from bg.engine.dice import Dice
from bg.engine.game import Game
from bg.engine.step import Action
from bg.play.coach import COACH
from bg.play.played_match import PlayedMatch
from bg.play.saves import Equity, Kind, Mistake, Start, whole_stake
from bg.play.storage import Count, Record

_NOT_OFFERED = (Action.BEAVER, Action.RACCOON, Action.NO_RACCOON)  # as answers in the quiz


class ErrorSums(Record):
    decisions: Count = 0
    error: Equity = 0.0


class DiceCounts(Record):
    """One seat's dice, apart from opening rolls, which are never doubles."""

    rolls: Count = 0
    doubles: Count = 0
    pips: Count = 0

    def add(self, dice: Dice) -> None:
        double = dice[0] == dice[1]
        self.rolls += 1
        self.doubles += double
        self.pips += sum(dice) * (2 if double else 1)


SumsBySeat: TypeAlias = tuple[dict[Kind, ErrorSums], dict[Kind, ErrorSums]]


class GameReport(Record):
    """One game's review, by seat. It covers the people's unaided choices."""

    kinds: SumsBySeat
    dice: tuple[DiceCounts, DiceCounts]
    blunders: list[Mistake]
    counts_idle_plays: bool = True  # those that make no difference, as format 1 did

    def tallies(self, seat: int) -> dict[str, Tally]:
        """By kind of position."""
        return {
            kind: Tally(decisions=sums.decisions, error=sums.error)
            for kind, sums in self.kinds[seat].items()
        }

    def tally(self, seat: int) -> Tally:
        return sum(self.tallies(seat).values(), Tally())


def report(match: PlayedMatch, game: int, verdict: GameReview) -> GameReport:
    """On a game that was played here."""
    own = unaided(match, game, verdict)
    return report_on(match.games[game], game, own, _first_tries(match, game))


def report_on(
    record: Game, game: int, own: Sequence[Judged], first_tries: Sequence[Mistake] = ()
) -> GameReport:
    """On any game, from the decisions that count as a person's own."""
    dice = (DiceCounts(), DiceCounts())
    for seat, play in record.moves[1:]:
        dice[seat].add(play.dice)
    asked = [each for each in own if each.loss >= BLUNDER and _can_be_asked(each)]
    blunders = [mistake(judged, judged.seat, game) for judged in asked]
    blunders += [first for first in first_tries if first.loss >= BLUNDER]
    kinds = _sums([*own, *first_tries])
    return GameReport(kinds=kinds, dice=dice, blunders=blunders, counts_idle_plays=False)


def _can_be_asked(judged: Judged) -> bool:
    """The quiz has no beaver or raccoon among its answers, and no dead cube can be turned there."""
    if not isinstance(judged, CubeChoice):
        return True
    return judged.stake.may_double and judged.best_action not in _NOT_OFFERED


def recounted(match: PlayedMatch, game: int, old: GameReport) -> GameReport:
    """Without the idle plays. Only the people's plays are judged again, which is much quicker."""
    record = match.games[game]
    made = [
        PlayToJudge(play, record.stake_at(move), move, seat)
        for move, (seat, play) in enumerate(record.moves)
        if _is_unaided(match, game, move, seat)
    ]
    plays = [judged for judged in COACH.judge_all(made) if judged.counts]
    kinds = _sums([*plays, *_first_tries(match, game)])
    for new, stored in zip(kinds, old.kinds, strict=True):
        if CUBE in stored:
            new[CUBE] = stored[CUBE]
    return old.model_copy(update={"kinds": kinds, "counts_idle_plays": False})


def mistake(judged: Judged, seat: int, game: int) -> Mistake:
    stake = whole_stake(judged.stake) if judged.stake else None
    return Mistake(
        game=game,
        seat=seat,
        start=Start(position=judged.position.id, dice=judged.dice, stake=stake),
        choice=str(judged.choice),
        kind=judged.kind,
        loss=judged.loss,
    )


def unaided(match: PlayedMatch, game: int, verdict: GameReview) -> list[Judged]:
    """The decisions that people made by themselves."""
    return [each for each in verdict.decisions if _is_unaided(match, game, each.move, each.seat)]


def _is_unaided(match: PlayedMatch, game: int, move: int, seat: int) -> bool:
    turns = [*match.saved.earlier, match.saved.turns][game]
    return seat in match.setup.people and not turns[move].aided


def _first_tries(match: PlayedMatch, game: int) -> list[Mistake]:
    return [first for first in match.saved.retried if first.game == game]


def _sums(choices: Iterable[Judged | Mistake]) -> SumsBySeat:
    kinds: SumsBySeat = ({}, {})
    for choice in choices:
        sums = kinds[choice.seat].setdefault(choice.kind, ErrorSums())
        sums.decisions += 1
        sums.error += choice.loss
    return kinds
