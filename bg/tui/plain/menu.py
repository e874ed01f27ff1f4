"""Plain mode's questions about which game to play, and its options."""

from bg.engine.rules import RULE_SETS
from bg.errors import InputError, quoted
from bg.play import lobby, opponents, saves, wording
from bg.play.opponents import NetworkCode
from bg.play.saves import GameSetup
from bg.play.session import Session
from bg.play.settings import OPTIONS
from bg.tui.plain.console import Console


def choose_game(console: Console, old: GameSetup, plugins: NetworkCode) -> Session:
    paths = {}  # by the number to type
    for number, (path, saved) in enumerate(saves.unfinished(), 1):
        paths[str(number)] = path
        console.print(f"  {number}. {wording.saved_game(saved)}")

    answer = console.ask("Number of a saved game, or Enter for a new one: ") if paths else ""
    if not answer:
        return lobby.start(_ask_setup(console, old), plugins)
    if answer not in paths:
        raise InputError(f"there is no saved game {quoted(answer)}")
    return lobby.resume_listed(paths[answer], plugins)


def _ask_setup(console: Console, old: GameSetup) -> GameSetup:
    def ask(question: str, usual: object) -> str:
        return console.ask(f"{question} [{usual}]: ") or str(usual)

    for name, entry in opponents.MENU.items():
        console.print(f"  {name:8}{entry.strength:14}{entry.description}")
    console.say("Or a run folder, or file.py:Class.")
    usual = opponents.FOR_NEWCOMERS if lobby.needs_easier_opponent(old) else old.opponent
    # Only a network's name may come from a saved game: code must be typed.
    opponent = ask("Opponent", usual if opponents.loads_unasked(usual) else opponents.DEFAULT)
    profile = ask("Your name", old.profile)
    guest = None
    if opponent.lower() == opponents.HUMAN:
        guest = console.ask("The second person's name, or Enter for none: ") or None
    colour = ask(f"Your colour, {' or '.join(saves.COLOURS)}", old.colour)
    rules = ask(f"Rules: {', '.join(RULE_SETS)}, cube or match", lobby.menu_rules(old)).lower()
    length = ""
    if rules == lobby.MATCH:
        length = ask("Points in the match", old.to or lobby.USUAL_LENGTH)
    return lobby.menu_setup(profile, opponent, guest, colour, rules, length)


def list_options(console: Console) -> None:
    for name, option in OPTIONS.items():
        console.print(f"  {name:9}{console.settings.word_for(option):9}{option.description}")
    console.say("To change one, type options and its name, as in: options home left")


def set_option(console: Console, name: str, word: str) -> None:
    """With no word, it takes its other value."""
    option = OPTIONS.get(name)
    if option is None:
        raise InputError(f"there is no option {quoted(name)}: try {', '.join(OPTIONS)}")
    if word and word not in option.words:
        raise InputError(f"say {name} {option.words[1]} or {name} {option.words[0]}")
    if word != console.settings.word_for(option):
        console.settings.switch(option)
    console.say(f"{name.capitalize()} {console.settings.word_for(option)}.")
