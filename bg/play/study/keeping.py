"""Taking one player's games from reviewed files into a profile, and saying what came of it."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bg.analysis.review.match_file import Review
from bg.analysis.terms import stake_to_judge
from bg.engine.game import Game
from bg.errors import GammonError, InputError, MissingExtraError, plural, quoted
from bg.files import shell_word
from bg.formats.match_files import read_names
from bg.play import profiles, storage, wording
from bg.play.coach import COACH
from bg.play.played_match import YOU
from bg.play.saves import COLOURS
from bg.play.settings import PlaySettings
from bg.play.study import history, reports
from bg.play.study.file_matches import (
    NameMissingError,
    SeatedGame,
    final_score,
    match_date,
    matches_of,
    name_meant,
    no_such_player,
)
from bg.play.study.kept import KeptSetup, seated_first
from bg.play.study.merging import Addition, Change, MatchToKeep, ReportedGame, Shelf
from bg.text import escaped

_CHANGES = {
    Change.ADDED: "Kept",
    Change.EXTENDED: "Kept more of",
    Change.NONE: "Already kept",
    Change.PLAYED_HERE: "Already there, as played here",
}


class Keeper:
    """For one command. A `check` raises GammonError, and all but the last precede the review."""

    def __init__(self, name: str, profile: str | None, reviewer: str | None) -> None:
        """`reviewer` names the judge of the reviews to come. No `profile` is the last one used."""
        usual = PlaySettings.load().profile
        self._name = name
        self._profile = usual if profile is None else profiles.checked_name(profile)
        self._is_usual_profile = self._profile == usual
        self._is_by_coach = reviewer == str(COACH.judge)
        self._shelf = Shelf(self._profile)
        self._additions: list[tuple[Path, Addition]] = []  # with the file that each came from
        self._left_out: list[str] = []
        self._failure: GammonError | None = None

    def check_games(self, path: Path, games: Sequence[Game]) -> None:
        """For the one file that is to be reviewed."""
        name = name_meant(self._name, [game.names for game in games], str(path))
        if not any(game.moves or game.cube_actions for game in games if name in game.names):
            raise InputError(_no_plays(name, path))
        storage.check_writable(history.kept_folder())

    def check_files(self, paths: Sequence[Path]) -> None:
        """It is enough that one of them has the player."""
        names: dict[str, None] = {}
        unclear = None
        for path in paths:
            try:
                if path.is_fifo() or path.is_char_device():  # it can be read only once
                    break
                games = read_names(path)
            except (InputError, MissingExtraError, OSError):  # the review says why
                continue
            names |= dict.fromkeys(name for pair in games for name in pair)
            try:
                if games and name_meant(self._name, games, str(path)):
                    break
            except NameMissingError:
                continue
            except InputError as error:
                unclear = unclear or error
        else:
            if names:
                place = plural(len(paths), "file")
                raise unclear or InputError(no_such_player(self._name, list(names), place))
        storage.check_writable(history.kept_folder())

    def keep(self, review: Review) -> None:
        """A failure waits for `check_outcome`, so that the review is still printed whole."""
        path = review.path
        assert path is not None
        try:
            name = name_meant(self._name, [each.game.names for each in review.games], str(path))
        except InputError as error:
            self._left_out.append(str(error))
            return

        matches = [each for each in matches_of(name, review) if _has_turns(each)]
        if not matches:
            self._left_out.append(_no_plays(name, path))
        if others := sum(name not in each.game.names for each in review.games):
            self._left_out.append(f"{path} has {plural(others, 'game')} without {quoted(name)}")
        for match in matches:
            try:
                self._additions.append((path, self._shelf.add(self._to_keep(match, path))))
            except storage.StorageError as error:
                self._left_out.append(f"{path}: {error}")
                self._failure = error

    def check_outcome(self) -> None:
        if self._failure:
            raise self._failure
        if not self._additions:
            raise InputError(f"no game of {quoted(self._name)} could be kept")

    def _to_keep(self, match: Sequence[SeatedGame], path: Path) -> MatchToKeep:
        first = match[0]
        date = match_date(match)
        setup = KeptSetup(
            profile=self._profile,
            names=first.names,
            colour=COLOURS[first.seat],
            to=first.stake.length or None,
            dated=date is not None,
            source=escaped(path.name),
        )
        games = [self._reported(game) for game in match if game.has_turns]
        return MatchToKeep(setup, games, final_score(match), date or time.time())

    def _reported(self, seated: SeatedGame) -> ReportedGame:
        """By the coach and at the file's terms, as for every game of a profile."""
        game = seated.record.game
        verdict = seated.verdict
        if not self._is_by_coach or verdict.stake != stake_to_judge(game.stake, None):
            verdict = COACH.review(game)
        own = [replace(each, seat=YOU) for each in verdict.decisions if each.seat == seated.seat]
        game = seated_first(game, seated.seat)
        return ReportedGame(game, reports.report_on(game, 0, own))

    def account(self) -> str:
        """What was kept, what was there already and what was left out, and how to go on."""
        lines = [f"Not kept: {escaped(reason)}." for reason in self._left_out]
        if not self._additions:
            return "\n".join(lines)

        latest = sorted(history.entries(self._profile), key=lambda entry: entry.order, reverse=True)
        places = {entry.path: (number, entry) for number, entry in enumerate(latest, 1)}
        profile = "" if self._is_usual_profile else f" --profile {shell_word(Path(self._profile))}"
        for source, (change, path, other_side) in self._additions:
            lines.append(f"{_CHANGES[change]}: {escaped(source)}")
            if path not in places:  # a later file had all of the match
                continue
            number, entry = places[path]
            lines.append(f"  {wording.finished_game(entry)}")
            lines.append(f"  To replay it: gammon replay {number}{profile}")
            if change in (Change.ADDED, Change.EXTENDED):
                lines.append(f"  To take it out again, delete {escaped(path)}")
            if other_side:
                lines.append(f"  Its other player's side is kept too, in {escaped(other_side)}")
        commands = f"gammon quiz{profile} and gammon stats{profile}"
        lines.append(f"These games count for the profile {self._profile}, in {commands}.")
        return "\n".join(lines)


def _has_turns(match: Sequence[SeatedGame]) -> bool:
    return any(game.has_turns for game in match)


def _no_plays(name: str, path: Path) -> str:
    return f"{path} has no game of {quoted(name)} with a play in it"
