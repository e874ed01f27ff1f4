"""Plain mode's questions about which game to play, and its options."""

from bg.engine.rules import RULE_SETS, STANDARD
from bg.errors import InputError, quoted
from bg.play import lobby, opponents, profiles, saves, wording
from bg.play.opponents import NetworkCode
from bg.play.saves import GameSetup
from bg.play.session import Session
from bg.play.settings import OPTIONS
from bg.tui.plain.console import Console


def choose_game(console: Console, old: GameSetup, plugins: NetworkCode) -> Session:
    waiting = list(saves.unfinished())
    for number, (_, saved) in enumerate(waiting, 1):
        console.print(f"  {number}. {wording.saved_game(saved)}")
    answer = waiting and console.ask("Number of a saved game, or Enter for a new one: ")
    if not answer:
        return lobby.start(_ask_setup(console, old), plugins)
    if answer in (paths := {str(n): path for n, (path, _) in enumerate(waiting, 1)}):
        return lobby.resume_listed(paths[answer], plugins)
    raise InputError(f"there is no saved game {quoted(answer)}")


def _ask_setup(console: Console, old: GameSetup) -> GameSetup:
    def ask(question: str, usual: object) -> str:
        return console.ask(f"{question} [{usual}]: ") or str(usual)

    for name, offer in opponents.MENU.items():
        console.print(f"  {name:8}{offer.strength:14}{offer.description}")
    console.say("Or a run folder, or file.py:Class.")
    suggests = "opponent" not in old.model_fields_set and profiles.is_newcomer(old.profile)
    usual = opponents.FOR_NEWCOMERS if suggests else old.opponent
    # Only a network's name may come from a saved game: code must be typed.
    opponent = ask("Opponent", usual if opponents.loads_unasked(usual) else opponents.DEFAULT)
    profile = ask("Your name", old.profile)
    guest = None
    if opponent.lower() == opponents.HUMAN:
        guest = console.ask("The second person's name, or Enter for none: ") or None
    colour = ask(f"Your colour, {' or '.join(saves.COLOURS)}", old.colour)
    usual = "match" if old.to else "cube" if old.cube else old.rules
    rules = ask(f"Rules: {', '.join(RULE_SETS)}, cube or match", usual).lower()
    to = lobby.read_length(ask("Points in the match", old.to or 5)) if rules == "match" else None
    cube = rules in ("cube", "match")
    rules = STANDARD.name if cube else rules
    return lobby.checked_setup(profile, opponent, guest, colour, rules, cube=cube, to=to)


def list_options(console: Console) -> None:
    for name, option in OPTIONS.items():
        console.print(f"  {name:9}{console.settings.word_for(option):9}{option.description}")
    console.say("To change one, type options and its name, as in: options home left")


def set_option(console: Console, name: str, word: str) -> None:
    """With no word, it takes its other value."""
    if (option := OPTIONS.get(name)) is None:
        raise InputError(f"there is no option {quoted(name)}: try {', '.join(OPTIONS)}")
    if word and word not in option.words:
        raise InputError(f"say {name} {option.words[1]} or {name} {option.words[0]}")
    if word != console.settings.word_for(option):
        console.settings.switch(option)
    console.say(f"{name.capitalize()} {console.settings.word_for(option)}.")
