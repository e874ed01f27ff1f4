"""Small games and files of our own."""

import functools
import gzip
import json
import random
import struct
import subprocess
import zlib

import pytest

from bg.engine.game import CubeMove, Game, Move
from bg.engine.rules import STANDARD
from bg.engine.state import GameState
from bg.engine.step import Action, Ending
from bg.formats.mat import reader
from bg.formats.replay import replay
from bg.formats.stakes import with_shared_rules
from bg.players.external.gnubg import find_gnubg

# Both sides hit and enter, and the right side stays on the bar once.
ROWS = [
    ("31: 8/5 6/5", "62: 24/18 13/11"),
    ("64: 13/7* 24/20", "66:"),
    ("22: 13/11 13/11 11/9 9/7", "43: 25/21 24/21"),
    ("65: 24/18 18/13", "51: 11/6 6/5*"),
    ("42: 25/21 8/6", "53: 8/3 6/3"),
]
FIRST_ROW_LINE = 5


def mat(rows=ROWS, names="Ann : 0                        Bob : 0", width=27):
    lines = [f"{row:3d}) {left:<{width}} {right}" for row, (left, right) in enumerate(rows, 1)]
    return "\n".join([" 0 point match", "", " Game 1", f" {names}", *lines, ""])


def sample_game():
    return Game(("Ann", "Bob"), moves=list(_sample_moves()))


@functools.cache
def _sample_moves():
    game = Game(("Ann", "Bob"))
    for turn, cell in enumerate(cell for row in ROWS for cell in row):
        play = game.position.parse_play(cell[3:], (int(cell[0]), int(cell[1])))
        game.moves.append(Move(turn % 2, play))
    return game.moves


def random_game(seed, names=("Ann", "Bob"), turns=10_000, rules=STANDARD):
    chance = random.Random(seed)
    game = Game(names, rules)
    seat = chance.randrange(2)
    while not game.points and len(game.moves) < turns:
        dice = chance.choices(range(1, 7), k=2) if game.moves else chance.sample(range(1, 7), 2)
        game.moves.append(Move(seat, chance.choice(game.position.legal_plays(tuple(dice), rules))))
        seat = 1 - seat
    return game


def random_match(seed, stake, count=99):
    """Games with doubles, takes, passes and resignations, until the match is over."""
    chance = random.Random(seed)
    games = []
    state = GameState.start(stake=stake, opener=chance.randrange(2))
    while True:
        game = Game(("Ann", "Bob"), stake=state.seat_stake)
        while not state.is_over:
            state = _random_turn(game, state, chance)
        game.result = state.result
        games.append(game)
        if state.match_over or len(games) == count:
            return games
        state = state.next_game(chance.randrange(2))


def _random_turn(game, state, chance):
    if game.moves and chance.random() < 0.008:
        margin = 1 if state.stake.jacoby else chance.randint(1, 3)  # or it might not show
        return state.resign(margin, chance.randrange(2)).accept()
    if state.may_double and state.stake.cube < 8 and chance.random() < 0.03:
        answers = (
            [Action.BEAVER] if state.stake.beavers else [Action.TAKE, Action.TAKE, Action.PASS]
        )
        for action in (Action.DOUBLE, chance.choice(answers)):
            taken = CubeMove(state.actor, action, len(game.moves), state.position, state.stake)
            game.cube_actions.append(taken)
            state = state.step(action)
        if state.is_over:
            return state
        if action == Action.TAKE and chance.random() < 0.1:
            return state.resign(1, chance.randrange(2)).accept()
    dice = chance.choices(range(1, 7), k=2) if game.moves else chance.sample(range(1, 7), 2)
    play = min(state.position.legal_plays(tuple(dice)), key=lambda play: _haste(play, chance))
    game.moves.append(Move(state.seat, play))
    return state.roll(tuple(dice)).play(play)


def _haste(play, chance):
    """Running the rearmost checkers keeps games short."""
    return sum(point**2 * count for point, count in enumerate(play.after.waiting)) + chance.random()


def parse_mat(text):
    transcripts = with_shared_rules(reader.transcribe(text.encode()))
    return [replay(transcript) for transcript in transcripts]


def gnubg_says(folder, commands):
    """Run GNU Backgammon in a folder. It must not complain."""
    if not (gnubg := find_gnubg()):
        pytest.skip("GNU Backgammon is not installed")
    commands = ["set jacoby off", "set display off", "set confirm new off", *commands, ""]
    said = subprocess.run(
        [gnubg, "-t", "-q", "-r", "-l", "C", "-s", folder],
        input="\n".join(commands).encode(),
        cwd=folder,
        capture_output=True,
        check=True,
        timeout=120,
    )
    output = said.stdout.decode(errors="replace")
    assert said.stderr == b""
    assert not any(word in output.lower() for word in ("warning", "invalid", "illegal", "unrecog"))
    return output


def xg_record(kind, *fields):
    data = bytearray(2560)
    data[8] = kind
    for offset, layout, *values in fields:
        struct.pack_into(f"<{layout}", data, offset, *values)
    return data


def signed(position):
    mine = position.on_roll
    theirs = position.waiting
    return -theirs[25], *(mine[p] - theirs[25 - p] for p in range(1, 25)), mine[25]


def xg_headers(game):
    """The match's record, and the game's."""
    stake = game.stake
    names = [(880 + 258 * seat, "256s", game.names[seat].encode("utf-16-le")) for seat in (0, 1)]
    rules = (92, "i4x3?", stake.length or 99999, True, stake.jacoby, stake.beavers)
    limit = (612, "i", stake.limit.bit_length() - 1)
    score = (12, "2i?", *stake.score, stake.crawford)
    automatic = (64, "i", _automatic_doubles(game))
    return xg_record(0, *names, rules, (552, "i", 30), limit), xg_record(1, score, automatic)


def _automatic_doubles(game):
    return game.stake.cube.bit_length() - 1 if game.stake.owner == -1 else 0


def xg_file(games):
    """The records of an .xg file that has no analysis, with the fields that a reader needs."""

    def cube_code(stake):
        doublings = stake.cube.bit_length() - 1 - _automatic_doubles(game)
        return doublings * (1 if stake.owner == 0 else -1)

    records = [xg_headers(games[0])[0]]
    for game in games:
        records.append(xg_headers(game)[1])
        for index, move in enumerate([*game.moves, None]):
            if cubes := [cube for cube in game.cube_actions if cube.moves == index]:
                double, *answers = cubes
                codes = [{Action.PASS: 0, Action.TAKE: 1}.get(cube.action, 2) for cube in answers]
                if codes[-1] == 2:
                    codes.append(int(bool(move) or game.result.ending != Ending.PASSED))
                fields = 1 - 2 * double.seat, 1, *[*codes, -1, -1][:3]
                code = cube_code(double.stake.seen_by(double.seat))
                records.append(xg_record(2, (12, "6i", *fields, code)))
            if move:
                seat, play = move
                boards = signed(play.before.turned() if seat else play.before)
                boards += signed(play.after.turned())
                code = cube_code(game.stake_at(index).seen_by(seat))
                fields = (9, "52b", *boards), (64, "i", 1 - 2 * seat), (100, "3i", *play.dice, code)
                records.append(xg_record(3, *fields))
        if game.winner is not None:
            records.append(xg_record(4, (24, "2i", 1 - 2 * game.winner, game.points)))
    return xg_container(b"".join(records))


def xg_container(records):
    return b"RGMH".ljust(20, b"\0") + b"\4".ljust(8212, b"\0") + b"JPEG" + zlib.compress(records, 1)


def bgf_match(games):
    """What a .bgf file that has no analysis decodes to."""
    stake = games[0].stake
    last = games[-1]
    final = [
        score + last.points * (last.winner == seat) for seat, score in enumerate(last.stake.score)
    ]
    return {
        "matchlen": stake.length,
        "nameGreen": last.names[0],
        "nameRed": last.names[1],
        "finalGreen": final[0],
        "finalRed": final[1],
        "useJacoby": stake.jacoby,
        "useBeaver": stake.beavers,
        "useCube": stake.limit > 1,
        "cubeLimit": stake.limit if 1 < stake.limit < 4096 else -1,
        "games": [_bgf_game(game) for game in games],
    }


def _bgf_game(game):
    def record(seat, green, red, steps=()):
        sources, targets = zip(*[*steps, *[(-1, -1)] * 4][:4], strict=True)
        return {"player": 2 * seat - 1, "green": green, "red": red, "from": sources, "to": targets}

    moves = []
    for index, move in enumerate([*game.moves, None]):
        for cube in game.cube_actions:
            if cube.moves == index:
                code = {Action.TAKE: 2, Action.PASS: 3}.get(cube.action, 1)
                moves.append(record(cube.seat, 7, code))
        if move and move.play.steps:
            steps = [(step.source, step.target) for step in move.play.steps]
            moves.append(record(move.seat, *move.play.dice[::-1], steps))
        elif move:
            moves.append(record(move.seat, 7, 5, [move.play.dice]))
    if game.winner is not None:
        moves.append(record(game.winner, 7, 4))
    first = game.moves[0]
    red_bar, *points, green_bar = signed(
        first.play.before.turned() if first.seat else first.play.before
    )
    return {
        "scoreGreen": game.stake.score[0],
        "scoreRed": game.stake.score[1],
        "isCrawford": game.stake.crawford,
        "wonPoints": game.points,
        "initial": {
            "points": [*points[::-1], green_bar, -red_bar, 0, 0],
            "cube": game.stake.cube,
            "cubeOwner": {-1: 0, 0: -1, 1: 1}[game.stake.owner],
        },
        "moves": moves,
    }


def bgf_file(games):
    return bgf_container(b":)\n\0" + smile(bgf_match(games)))


def bgf_container(payload):
    header = {"format": "BGF", "version": "1.0", "compress": True, "useSmile": True}
    return json.dumps(header).encode() + b"\n" + gzip.compress(payload, 1, mtime=0)


def smile(value):
    """As much of Smile as these files need: short keys and texts, and numbers below 4,096."""
    if isinstance(value, dict):
        pairs = (bytes([0x7F + len(key)]) + key.encode() + smile(value[key]) for key in value)
        return b"\xfa" + b"".join(pairs) + b"\xfb"
    if isinstance(value, list | tuple):
        return b"\xf8" + b"".join(map(smile, value)) + b"\xf9"
    if isinstance(value, str):
        return bytes([(0x3F if value.isascii() else 0x7E) + len(value.encode())]) + value.encode()
    if isinstance(value, bool):
        return bytes([0x22 + value])
    zigzag = 2 * value if value >= 0 else -2 * value - 1
    return bytes([0xC0 + zigzag] if zigzag < 32 else [0x24, zigzag >> 6, 0x80 | zigzag & 63])
