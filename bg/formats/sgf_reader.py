"""Reading GNU Backgammon's `.sgf`. sgfmill knows the grammar, and this the properties of GM[6].

White is seat 0. A node's number in the file stands for its line, and is the same unless the file
has comments.
"""

import codecs
import re
from collections import Counter
from itertools import chain
from typing import TypeAlias

from bg.engine.board import BAR, OFF
from bg.engine.position import Position
from bg.engine.stake import CENTRE, MONEY, NO_CUBE
from bg.engine.step import Action
from bg.errors import InputError, needs_extra, quoted
from bg.files import decode
from bg.formats.record import Fault, RecordedResult
from bg.formats.transcript import (
    CubeEntry,
    Entry,
    Roll,
    SetUp,
    Terms,
    Transcript,
    check_game_count,
    other_variant,
    plain_names,
    possible_position,
    stated_date,
)

Node: TypeAlias = dict[str, list[str]]

_COLOURS = "WB"
_LETTERS = "abcdefghijklmnopqrstuvwxy"  # White's points 1 to 24, then the bar
_START = re.compile(r"^\s?\(\s*;\s*[A-Z]{2}\s*\[", re.MULTILINE)
_PLAY = re.compile(r"([1-6])([1-6])((?:[a-z]{2}){,8})")
_RESULT = re.compile(r"([WB])\+(\d{1,9})R?", re.ASCII)
_CUBE_WORDS = {"double": Action.DOUBLE, "take": Action.TAKE, "drop": Action.PASS}
_USUAL_RULES = {"", "crawford", "crawfordgame", "jacoby", "nocube"}
_SET_UP_KEYS = {"AW", "AB", "CV", "CP"}  # the checkers, and the cube's value and owner
_ANALYSIS_KEYS = {"A", "DA"}
_GO_BOARD = 19  # sgfmill wants a size, which text does not depend on


def is_sgf(data: bytes) -> bool:
    return bool(_START.search(decode(data).lstrip()[:2000]))


def transcribe(data: bytes) -> list[Transcript]:
    """The main line of each game, up to the first that is damaged."""
    with needs_extra("formats", "an .sgf file"):
        from sgfmill import sgf_grammar

    # An editor that saves as UTF-16, or with a BOM, leaves the games' own CA as it was.
    is_resaved = b"\0" in data or data.startswith(codecs.BOM_UTF8)
    if is_resaved:
        data = decode(data).encode()

    start = 0
    line = 1
    games: list[Transcript] = []
    while end := sgf_grammar.tokenise(data, start)[1]:
        check_game_count(len(games) + 1)
        try:
            tree = sgf_grammar.parse_sgf_game(data[start:end])
        except ValueError as error:
            if not games:
                raise InputError(f"it is damaged or cut short ({error})") from error
            fault = Fault(line, f"the file is damaged or cut short ({error}); the rest is left out")
            games.append(Transcript(len(games) + 1, line, games[-1].names, unsupported=fault))
            break

        nodes = [_node(raw) for raw in sgf_grammar.main_sequence_iter(tree)]
        if _value(nodes[0], "GM") != "6":
            raise InputError("it is an .sgf file of a game other than backgammon")
        charset = "UTF-8" if is_resaved else _value(nodes[0], "CA")
        white = _name(tree.sequence[0].get("PW", [b""])[0], charset)
        black = _name(tree.sequence[0].get("PB", [b""])[0], charset)
        games.append(_game(nodes, len(games) + 1, line, plain_names(white, black)))
        start = end
        line += len(nodes)
    return games


def _node(raw: dict[str, list[bytes]]) -> Node:
    """As ASCII. Of what is read, only the names are free text."""
    from sgfmill.sgf_grammar import simpletext_value

    return {
        key: [simpletext_value(value).decode("ascii", errors="replace") for value in values]
        for key, values in raw.items()
    }


def _name(raw: bytes, charset: str) -> str:
    """In the game's own charset. If it names none, or a wrong one, as any other text."""
    from sgfmill import sgf_grammar, sgf_properties

    try:
        presenter = sgf_properties.Presenter(_GO_BOARD, charset)
        return str(sgf_properties.interpret_simpletext(raw, presenter))
    except (LookupError, ValueError):
        return decode(sgf_grammar.simpletext_value(raw))


def _value(node: Node, key: str) -> str:
    return node.get(key, [""])[0].strip()


def _game(nodes: list[Node], number: int, line: int, names: tuple[str, str]) -> Transcript:
    root = nodes[0]
    game = Transcript(number, line, names, date=stated_date(_value(root, "DT")))

    pairs = (re.fullmatch(r"(\w+):(\d{1,9})", pair) for pair in root.get("MI", []))
    match = {pair[1]: int(pair[2]) for pair in pairs if pair}
    rules = {rule.lower(): rule for rule in _value(root, "RU").split(":")}
    game.entries = _entries(nodes, line)
    if variant := sorted(rules.keys() - _USUAL_RULES):
        game.unsupported = other_variant(line, rules[variant[0]])
    game.terms = Terms(
        length=match.get("length", MONEY),
        score=(match.get("ws", 0), match.get("bs", 0)),
        crawford="crawfordgame" in rules,
        jacoby="jacoby" in rules,
        limit=NO_CUBE if "nocube" in rules else None,
    )

    # After a hint, `save position` adds the hinted turn.
    turns = [node for node in nodes if node.keys() & set(_COLOURS)]
    game.is_position = len(turns) == 1 and bool(turns[0].keys() & _ANALYSIS_KEYS)
    if result := _RESULT.match(_value(root, "RE")):
        game.result = RecordedResult(_COLOURS.index(result[1]), int(result[2]))
    return game


def _entries(nodes: list[Node], first_line: int) -> list[Entry]:
    entries: list[Entry] = []
    edits: Node = {}  # they come in several nodes
    for line, node in enumerate(nodes, first_line):
        if "AE" in node:
            edits |= {"AW": [], "AB": [], "DI": [""]}
        edits |= {key: node[key] for key in node.keys() & {*_SET_UP_KEYS, "PL", "DI"}}
        for seat, colour in enumerate(_COLOURS):
            if colour in node:
                places_checkers = "AW" in edits or "AB" in edits
                if places_checkers or (edits.keys() & _SET_UP_KEYS and not entries):
                    entries.append(_set_up(line, _on_roll(edits, seat), edits))
                entries.append(_turn(line, seat, _value(node, colour)))
                edits = {}

    if edits and not entries:  # a position with no turn after it
        line = first_line + len(nodes) - 1
        seat = _on_roll(edits, 0)
        entries.append(_set_up(line, seat, edits))
        dice = _value(edits, "DI")
        if re.fullmatch("[1-6]{2}", dice):
            entries.append(_turn(line, seat, dice))
    return entries


def _on_roll(edits: Node, default: int) -> int:
    return {"W": 0, "B": 1}.get(_value(edits, "PL"), default)


def _turn(line: int, seat: int, value: str) -> Entry:
    if value in _CUBE_WORDS:
        return CubeEntry(line, seat, _CUBE_WORDS[value])
    play = _PLAY.fullmatch(value)
    if not play:
        if re.match("[1-6]{2}", value):
            return Roll(line, seat, (int(value[0]), int(value[1])), f"[{value}]")
        return Fault(line, f"cannot read {quoted(value)}")
    points = [_point(letter, seat) for letter in play[3]]
    steps = (f"{source}/{target}" for source, target in zip(points[::2], points[1::2], strict=True))
    return Roll(line, seat, (int(play[1]), int(play[2])), " ".join(steps))


def _point(letter: str, seat: int) -> int:
    point = _LETTERS.find(letter) + 1
    return BAR - point if seat and point not in (OFF, BAR) else point


def _set_up(line: int, seat: int, edits: Node) -> SetUp:
    position: Position | None = Position.start()
    if "AW" in edits or "AB" in edits:
        sides = []
        for side in (seat, 1 - seat):
            letters = chain.from_iterable(edits.get(f"A{_COLOURS[side]}", []))
            counts = Counter(_point(letter, side) for letter in letters)
            sides.append([counts[point] for point in range(1, BAR + 1)])
        position = possible_position(*sides)

    cube = _value(edits, "CV")
    owner = {"w": 0, "b": 1}.get(_value(edits, "CP"), CENTRE)
    value = int(cube) if re.fullmatch("[0-9]{1,9}", cube) else 1
    return SetUp(line, seat, (position,) if position else (), value, owner)
