"""One match is the same in every format, and no file gets past the limits."""

import dataclasses
import functools
import gzip
import json
import random
import sys
import zlib

import pytest

from bg.engine.game import Game, Move
from bg.engine.stake import Stake
from bg.engine.step import Action, Ending
from bg.errors import GammonError, InputError
from bg.formats import transcript
from bg.formats.mat.writer import mat_text
from bg.formats.match_files import SUFFIXES, read_games
from bg.formats.transcript import MAX_UNPACKED_SIZE
from tests.formats.samples import (
    bgf_container,
    bgf_file,
    bgf_match,
    gnubg_says,
    random_match,
    sample_game,
    xg_container,
    xg_file,
)
from tests.helpers import ROOT, position

AFTER_CRAWFORD = Stake(length=5, score=(0, 4))
SGF = (
    "(;FF[4]GM[6]MI[length:3][game:0][ws:0][bs:1]PW[Zoë \\] A]PB[Bob]RU[Crawford]RE[B+2R]\n"
    ";W[31hefe]C[a (;comment\\]]\n;B[62agln]\n;W[double]\n;B[take]\n(;W[64mgxt];B[66])(;W[21xu]))\n"
)


@functools.cache
def matches():
    stakes = [
        Stake(length=7),
        Stake(length=1),
        Stake(length=5, score=(0, 4), crawford=True),
        AFTER_CRAWFORD,
        Stake(),
        Stake(jacoby=True),
        Stake(beavers=True),
    ]
    return [random_match(seed, stake, 4) for seed, stake in enumerate(stakes, 40)]


def set_up_game(seat, stake):
    """From a lopsided position, with checkers on the bar and off."""
    start = position({25: 1, 13: 4, 6: 5, 5: 2}, {24: 2, 8: 3, 6: 5, 4: 5})
    first = start.parse_play("bar/20 13/11", (5, 2))
    moves = [Move(seat, first), Move(1 - seat, first.after.parse_play("8/2 4/3", (6, 1)))]
    return Game(("Ann", "Bob"), moves=moves, stake=stake, start=start)


def games_of(records):
    assert [record.faults for record in records] == [[]] * len(records)
    assert [record.result for record in records] == [
        record.game.result and record.game.result[:2] for record in records
    ]
    return [record.game for record in records]


def test_the_samples_have_every_kind_of_action_and_ending():
    games = [game for match in matches() for game in match]
    assert {game.result.ending for game in games} == set(Ending) - {Ending.NONE}
    answers = {(cube.seat, cube.action) for game in games for cube in game.cube_actions}
    assert answers > {(seat, action) for seat in (0, 1) for action in (Action.TAKE, Action.PASS)}
    assert Action.BEAVER in {action for _, action in answers}


@pytest.mark.parametrize("write", [mat_text, xg_file, bgf_file])
def test_matches_read_back(read, write):
    for match in matches():
        assert games_of(read(write(match))) == match


def turns_and_results(games):
    """Not the rules of a money session, which GNU Backgammon does not write to .mat."""
    return [
        (
            game.moves,
            [cube[:4] for cube in game.cube_actions],
            (game.winner, game.points, game.start),
            game.stake if game.stake and game.stake.length else None,
        )
        for game in games
    ]


def test_gnubg_imports_whole_matches_and_its_sgf_reads_the_same(tmp_path):
    set_ups = [[set_up_game(seat, Stake(length=5, score=(1, 2)))] for seat in (0, 1)]
    commands = []
    everything = [*matches(), *set_ups]
    for number, match in enumerate(everything):
        (tmp_path / f"{number}.mat").write_text(mat_text(match), "utf-8")
        commands += [f"import mat {number}.mat", f"save match {number}.sgf"]
    gnubg_says(tmp_path, commands)
    for number, match in enumerate(everything):
        theirs = games_of(read_games(tmp_path / f"{number}.sgf"))
        if match[0].stake == AFTER_CRAWFORD:  # it takes any first game at match point for that one
            theirs[0].stake = AFTER_CRAWFORD
        assert turns_and_results(theirs) == turns_and_results(match), number


@pytest.mark.parametrize("write", [mat_text, xg_file, bgf_file])
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("stake", [Stake(), Stake(cube=4, owner=1), Stake(2, 0, 7, (1, 3))])
def test_a_set_up_position_is_nobodys_fault(read, write, seat, stake):
    game = set_up_game(seat, stake)
    assert games_of(read(write([game]))) == [game]


def test_an_sgf_position_with_its_cube(read):
    edits = ";PL[B]AE[a:y]AW[f][f][y]AB[a][s];CV[2];CP[b];B[21acst];W[65ystn])"
    (game,) = games_of(read("(;GM[6]" + edits.replace("stn", "ssn")))
    assert (game.start, game.stake) == (position({24: 1, 6: 1}, {25: 1, 6: 2}), Stake(2, 1))
    assert [(seat, str(play)) for seat, play in game.moves] == [(1, "24/22 6/5"), (0, "bar/14")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_main_line_of_an_sgf_file(read, encoding):
    (record,) = read(SGF.replace("\n", "\r\n").encode(encoding), "misnamed.mat")
    assert (record.game.names, record.faults) == (("Zoë ] A", "Bob"), [])
    assert (record.game.moves, record.lines) == (sample_game().moves[:4], [2, 3, 6, 7])
    assert (record.result, record.game.stake) == ((1, 2), Stake(length=3, score=(0, 1)))


def test_each_sgf_game_is_decoded_by_its_own_charset(read):
    def named(name, charset, encoding):
        return f"(;GM[6]CA[{charset}]PW[{name}];W[31hefe])".encode(encoding)

    games = [
        ("Восток", "windows-1251", "cp1251"),
        ("Δύση", "ISO-8859-7", "iso8859-7"),
        ("東", "Shift_JIS", "shift_jis"),
        ("Zoë", "UTF-8", "cp1252"),
        ("李", "no such charset", "utf-8"),
        ("李", "zlib", "utf-8"),
    ]
    records = read(b"".join(named(*game) for game in games))
    assert [record.game.names[0] for record in records] == [name for name, *_ in games]
    for resaved in ("utf-8-sig", "utf-16"):
        assert read(named("Восток", "windows-1251", resaved))[0].game.names[0] == "Восток"


def test_a_bgf_file_may_have_any_names(read):
    game = dataclasses.replace(matches()[1][0], names=("Jürgen", "a" * 40))
    assert games_of(read(bgf_file([game]))) == [game]


def test_a_bgf_file_of_plain_json_with_only_a_score_for_its_result(read):
    match = bgf_match(matches()[0])
    for game in match["games"]:
        game["wonPoints"] = 0
        game["moves"].pop()
    data = '{"format":"BGF","compress":false,"useSmile":false}\n' + json.dumps(match)
    assert games_of(read(data)) == matches()[0]


def test_the_plays_show_which_side_is_positive_in_a_bgf_file(read):
    game = set_up_game(0, Stake())
    match = bgf_match([game])
    counts = match["games"][0]["initial"]["points"]
    counts[:24] = [-count for count in counts[23::-1]]
    assert games_of(read(bgf_container(json.dumps(match).encode()))) == [game]


def test_sgf_games_before_the_damage_are_kept(read):
    whole, variant, cut = read(SGF + SGF.replace("Crawford", "Crawford:Hypergammon3") + SGF[:90])
    assert (len(whole.game.moves), variant.game.moves, cut.game.moves) == (4, [], [])
    assert "'Hypergammon3' is not backgammon" in variant.faults[0].message
    assert "cut short" in cut.faults[0].message


def test_an_illegal_play_in_an_xg_file_is_reported_and_the_game_goes_on(read):
    game = dataclasses.replace(sample_game(), stake=Stake())
    moves = [*game.moves]
    game.moves[2] = Move(0, dataclasses.replace(moves[2].play, dice=(6, 5)))
    (record,) = read(xg_file([game]))
    assert record.game.moves == moves[:2] + moves[3:]
    assert record.faults == [
        (5, "Ann's 65 is illegal; going on from the board that the file gives")
    ]


def test_hypergammon_in_an_xg_file_is_left_out(read):
    start = position(*[{24: 1, 23: 1, 22: 1}] * 2)
    game = Game(("Ann", "Bob"), moves=[Move(0, start.legal_plays((2, 1))[0])], stake=Stake())
    assert "not backgammon" in read(xg_file([game]))[0].faults[0].message


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (
            lambda: xg_container(bytes(MAX_UNPACKED_SIZE + 1)),
            "unpacks to more than the limit of 25",
        ),
        (lambda: xg_container(zlib.compress(bytes(9999))), "damaged"),
        (lambda: xg_file(matches()[1])[:-9], "cut short"),
        (lambda: xg_file(matches()[1])[:8240] + bytes(3000), "damaged"),
        (lambda: b"RGMH", "damaged"),
        (lambda: bgf_container(bytes(MAX_UNPACKED_SIZE + 1)), "more than the limit of 25"),
        (lambda: bgf_file(matches()[1])[:-9], "cut short"),
        (lambda: bgf_container(b":)\n\0" + b"\xf8" * 9999), "damaged"),
        (lambda: bgf_container(b"\xac\xed\0\5sr"), "damaged"),  # a Java object
        (lambda: bgf_container(b'{"games": [7], "matchlen": 1}'), "damaged"),
        (lambda: bgf_file(matches()[1] * 4), "limit of 3"),
        (lambda: SGF[:90], "cut short"),
        (lambda: "(;GM[1]SZ[19];B[dd])", "other than backgammon"),
        (lambda: SGF * 4, "limit of 3"),
        (lambda: "Game 1\n" * 4, "limit of 3"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name(read, monkeypatch, make, cause):
    monkeypatch.setattr(transcript, "MAX_GAMES", 3)
    with pytest.raises(InputError, match=f"^cannot read .*bad-file: .*{cause}"):
        read(make(), "bad-file")


@pytest.mark.parametrize(
    ("data", "module"),
    [(SGF, "sgfmill"), (b"RGMH", "gvformat.xg"), (bgf_container(b":)\n"), "gvformat.bgf")],
)
def test_without_the_extra_there_is_an_install_hint(read, monkeypatch, data, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(GammonError, match=r"needs the formats extra: .* -m pip install"):
        read(data)


@pytest.mark.parametrize("suffix", sorted(SUFFIXES))
def test_the_help_and_the_manual_name_every_format(gammon, suffix):
    assert suffix in gammon("review", "--help").out
    assert f"`{suffix}`" in (ROOT / "docs" / "formats.md").read_text("utf-8")


def damaged(seed):
    """A short match in one of the formats, with a few bytes changed."""
    chance = random.Random(seed)
    games = [dataclasses.replace(game, moves=game.moves[:6]) for game in matches()[6][:1]]
    games.append(set_up_game(seed % 2, Stake(2, 1, beavers=True)))
    if seed % 4 == 3:
        data = bytearray(gzip.decompress(bgf_file(games).partition(b"\n")[2]))
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(len(data))] = chance.choice([0x21, 0x23, *range(0xC0, 0xE0)])
        return bgf_container(data)
    if seed % 4 == 0:
        data = bytearray(zlib.decompress(xg_file(games)[8236:]))
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(data) // 2560) * 2560 + chance.randrange(8, 112)
            data[at] = chance.choice([0, 1, 2, 3, 4, 15, 127, 128, 254, 255])
        return xg_container(data)
    edited = SGF.replace(";W[31", ";AE[a:y]AW[h][f][m][x]AB[a][l]CV[2]CP[b];W[31") + SGF
    data = bytearray((mat_text(games) if seed % 4 == 1 else edited).encode())
    scraps = [*"0129-;:[]()\n WByz", "", "Takes", "Doubles", "Drops", "Wins 2", ";W[drop]", "٣"]
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data))
        data[at : at + chance.randrange(3)] = chance.choice(scraps).encode()
    return bytes(data)


def test_a_damaged_file_gives_only_legal_plays_or_one_line(read, seeds=range(150)):
    for seed in seeds:
        try:
            records = read(damaged(seed))
        except InputError as error:
            assert str(error).isprintable(), seed
            continue
        for record in records:
            game = record.game
            assert all(play in play.before.legal_plays(play.dice) for _, play in game.moves), seed
            assert (len(record.lines), len(record.cube_lines)) == (
                len(game.moves),
                len(game.cube_actions),
            )
            assert all(fault.message.isprintable() for fault in record.faults), seed


def test_one_real_match_in_three_formats(shared_data, read):
    xg, sgf = (read_games(shared_data / "cases" / f"match_7pt.{end}") for end in ("xg", "sgf"))
    assert [record.result for record in xg] == [(1, 2), (0, 2), (0, 4), (0, 3)]
    assert sum(len(record.game.moves) for record in xg) == 189
    renamed = [dataclasses.replace(game, names=xg[0].game.names) for game in games_of(sgf)]
    assert games_of(xg) == renamed == games_of(read(mat_text(renamed)))
