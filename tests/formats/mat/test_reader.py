import codecs
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bg.engine.game import Game, Move
from bg.errors import InputError
from bg.formats import recovery, replay
from bg.formats.mat.writer import mat_text
from bg.formats.match_files import MAX_FILE_SIZE, read_games
from tests.formats.samples import FIRST_ROW_LINE, ROWS, mat, parse_mat, random_game, sample_game
from tests.helpers import position

BANNER = "Club night: 3  Table: 2\nGame 1\nwas close.\n1) Ann\n2) Bob played 8/5\n\n"
TAGS = '; [Player 1 "Bob"]\n; [Player 2 "Ann"]\n; [Variation "Backgammon"]\n\n'


def only_game(text):
    (record,) = parse_mat(text)
    return record


def rewritten(game, write):
    """The game's file with each play spelt another way."""
    cells = [""] * game.moves[0].seat
    cells += ["{}{}: ".format(*play.dice) + write(play) for _, play in game.moves]
    return mat(list(zip(cells[::2], [*cells[1::2], ""], strict=False)))


DIALECTS = {
    "plain": mat(),
    "wide": mat(width=41),
    "one space between columns": mat(width=1),
    "tabs": re.sub(" {2,}", "\t", mat()),
    "no-break spaces": mat().replace(" ", "\xa0"),
    "blank lines": mat().replace("\n", "\n\n"),
    "indented": "".join(f"            {line}\n" for line in mat().splitlines()),
    "quoted in a mail": "".join(f"> {line}\n" for line in mat().splitlines()),
    "tags that swap the players": TAGS + mat(),
    "banner": BANNER + mat(),
    "footer": mat() + "\nExported 12/10/2024 at 10:15. Visit us 24/7!\n\x1a",
    "no header": mat().replace(" 0 point match", ""),
    "no title": mat().replace(" Game 1", ""),
    "capitals": mat().upper().replace("ANN", "Ann").replace("BOB", "Bob"),
    "tight names": mat(names="Ann: 0   Bob: 0"),
    "no gap between names": mat(names="Ann : 0Bob : 0"),
    "no stars": mat().replace("*", ""),
    "bar": mat().replace("25/", "Bar/"),
    "merged": mat().replace("24/18 18/13", "24/13").replace("13/11 13/11 11/9 9/7", "13/11 13/7"),
    "counted": mat().replace("13/11 13/11", "13/11(2)"),
    "cannot move": mat().replace("66:", "66: Cannot Move"),
    "low die first": mat().replace("31:", "13:"),
    "repeated row number": mat().replace("  3)", "  2)").replace("  4)", "  3)"),
    "no row numbers": re.sub(r" \d\)", "", mat()),
    "damaged row number": mat().replace("3)", "3."),
    "empty rows": mat([*ROWS[:2], ("", ""), *ROWS[2:], ("", "")]),
    "cube answered on its row": mat([ROWS[0], (" Doubles => 2", " Takes"), *ROWS[1:]]),
    "cube answered on the next": mat(
        [ROWS[0], (ROWS[1][0], " Doubles ==> 2"), (" Takes", ROWS[1][1]), *ROWS[2:]]
    ),
    "beaver": mat([ROWS[0], (" Doubles => 2", " Beavers => 4"), (" Takes", ""), *ROWS[1:]]),
    "drop": mat([*ROWS, (" Doubles => 2", " Drops")]) + "      Wins 1 point\n",
    "three marks": mat([*ROWS, ("21: ???", " Wins 4016 point")]),
    "four marks": mat([*ROWS, ("21: ????", "")]),
    "bare last roll": mat([*ROWS, ("21:", "")]),
    "resigns": mat([*ROWS, ("Resigns", "Wins 2 points and the match")]),
    "resigned match": mat([*ROWS, ("21: Resigned Match", "")]),
    "losses": mat().rstrip() + "      5)  Losses 1 point        Wins 1 point and the match\n",
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_reads_as_the_same_game(dialect):
    record = only_game(DIALECTS[dialect])
    assert record.game.names == ("Ann", "Bob")
    assert (record.game.moves, record.faults) == (sample_game().moves, [])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_and_line_ends(tmp_path, encoding, line_end):
    path = tmp_path / "match.mat"
    path.write_bytes(mat().replace("Ann", "Zoë").replace("\n", line_end).encode(encoding))
    (record,) = read_games(path)
    assert record.game == Game(("Zoë", "Bob"), moves=sample_game().moves)
    assert record.lines == [FIRST_ROW_LINE + turn // 2 for turn in range(10)]


@pytest.mark.parametrize("gap", [None, " ", "\t"])
def test_the_right_player_can_open(gap):
    cells = ["", *(cell for row in ROWS for cell in row), ""]
    text = mat(list(zip(cells[::2], cells[1::2], strict=True)))
    record = only_game(re.sub(" +", gap, text) if gap else text)
    assert record.game.moves == [Move(1 - seat, play) for seat, play in sample_game().moves]


@pytest.mark.parametrize(
    "names", [("a:b", "c: 4"), ("Game 2", "Wins"), ("1) 31", "7 point match"), ("#1", "李")]
)
def test_odd_names(names):
    record = only_game(mat(names="{} : 0          {} : 12".format(*names)))
    assert record.game == Game(names, moves=sample_game().moves)


def test_a_name_cannot_steer_the_terminal():
    assert only_game(mat(names="A\x1b[2J : 0    \u202eB : 0")).game.names == ("A[2J", "B")


@pytest.mark.parametrize("place", ["13/11 13/11", "22:", "  3) ", "Game 1"])
def test_a_fault_repeats_no_unsafe_text(place):
    unsafe = "x\x1b[2J\u202e\x9b"
    text = f'; [Variation "{unsafe}"]\n' if place == "Game 1" else ""
    faults = only_game(text + mat().replace(place, place if text else f"{place}{unsafe} ")).faults
    assert faults
    assert all(fault.message.isprintable() for fault in faults)


def test_joined_files_and_empty_games_are_all_listed():
    empty = mat([(" Losses 1 point", " Wins 1 point")])
    records = parse_mat(mat() + codecs.BOM_UTF8.decode() + TAGS + empty + mat() + " Game 2\n")
    assert [len(record.game.moves) for record in records] == [10, 0, 10, 0]
    assert not any(record.faults for record in records)


@settings(max_examples=6)
@given(st.integers(0, 10**6))
def test_merged_hops_read_back_with_or_without_stars(seed):
    game = random_game(seed)
    assert only_game(rewritten(game, lambda play: str(play).replace("pass", ""))).game == game
    starless = rewritten(game, lambda play: str(play).replace("pass", "").replace("*", ""))
    assert only_game(starless).game == game


def test_the_reply_shows_a_hit_inside_a_hop_without_stars():
    rows = [("31: 8/5 6/5", "62: 24/18 13/11"), ("61: 8/1", "43: bar/21 bar/22")]
    record = only_game(mat(rows))
    assert (str(record.game.moves[2].play), record.faults) == ("8/7*/1*", [])
    rows[1] = ("61: 8/1", "43: bar/21 13/10")
    assert str(only_game(mat(rows)).game.moves[2].play) == "8/1*"


def test_an_illegal_play_is_reported_and_the_game_goes_on_as_played():
    rows = [*ROWS[:3], ("65: 24/18 18/15", "51: 11/6 6/5*"), ("42: 25/21 15/13", "53: 8/3 6/3")]
    record = only_game(mat(rows))
    (fault,) = record.faults
    assert fault.line == FIRST_ROW_LINE + 3
    assert re.search("Ann's 65.*illegal.*18/15.*as written", fault.message)
    assert [move.seat for move in record.game.moves] == [0, 1, 0, 1, 0, 1, 1, 0, 1]
    assert record.game.moves[6].play.before.waiting[15] == 1


def test_a_pass_with_a_legal_move_is_illegal():
    record = only_game(mat([ROWS[0], ("21:", "43: 13/9 13/10")]))
    assert "you must play" in record.faults[0].message
    assert len(record.game.moves) == 3


@pytest.mark.parametrize("damage", ["??", "8/5 6/x", "26/3", "Illegal play (?)", "9/5 6/5"])
def test_a_damaged_play_is_worked_out_when_only_one_fits_the_rest(damage):
    game = random_game(3)
    turn = next(turn for turn, move in enumerate(game.moves) if move.seat == game.winner)
    broken = game.moves[turn].play
    record = only_game(
        rewritten(game, lambda play: damage if play is broken else str(play).replace("pass", ""))
    )
    (fault,) = record.faults
    assert fault.line == FIRST_ROW_LINE
    assert f"going on from {broken}, the only legal play" in fault.message
    assert record.game.moves == game.moves[:turn] + game.moves[turn + 1 :]


def test_a_play_that_cannot_be_worked_out_ends_only_its_own_game():
    first, second = parse_mat(mat([*ROWS[:4], ("42: what", "53: 8/3 6/3")]) + mat())
    assert first.game.moves == sample_game().moves[:8]
    assert [fault.line for fault in first.faults] == [FIRST_ROW_LINE + 4]
    assert "rest of the game is left out" in first.faults[0].message
    assert second.game == sample_game()


def test_hindsight_gives_up_rather_than_guess(monkeypatch):
    monkeypatch.setattr(recovery, "MAX_TRIALS", 30)
    game = random_game(3)
    first = game.moves[0].play
    record = only_game(rewritten(game, lambda play: "?" if play is first else str(play)))
    assert record.game.moves == []
    assert "unknown" in record.faults[0].message


@pytest.mark.parametrize("mover_is_positive", [True, False])
def test_an_illegal_play_goes_on_from_the_board_in_its_brackets(mover_is_positive):
    after = position({24: 2, 13: 4, 10: 1, 8: 3, 6: 5}, {24: 2, 13: 4, 8: 3, 6: 5, 4: 1})
    seen = after.turned() if mover_is_positive else after
    points = [seen.on_roll[point] - seen.waiting[25 - point] for point in range(1, 25)]
    board = ";".join(map(str, [0, *points, 0]))
    cell = f"31: Illegal play (0;0;1;0;0;Wins 12: x;Bob;0;0;0;1;0;{board};6;2;)"
    record = only_game(mat([("", "21: 13/10"), (cell, ROWS[0][1])]))
    assert record.game.moves[1:] == [Move(1, after.parse_play("24/18 13/11", (6, 2)))]
    assert "marked as illegal; going on from the board" in record.faults[0].message


@pytest.mark.parametrize("dice", ["73:", "4:", "xx"])
@pytest.mark.parametrize("turn", [4, 5])
def test_damaged_dice_lose_only_their_own_turn(dice, turn):
    cell = ROWS[turn // 2][turn % 2]
    record = only_game(mat(width=32).replace(cell, dice + cell[3:]))
    assert [fault.line for fault in record.faults] == [FIRST_ROW_LINE + 2]
    moves = sample_game().moves
    assert record.game.moves == moves[:turn] + moves[turn + 1 :]


@pytest.mark.parametrize("row", ["", "  2) ########"])
def test_a_lost_row_is_reported(row):
    lines = mat().split("\n")
    lines[FIRST_ROW_LINE] = row
    record = only_game("\n".join(lines))
    assert record.game.moves == sample_game().moves[:2]
    assert re.search("row.*unknown", record.faults[0].message)


def test_a_damaged_cube_action_loses_nothing():
    record = only_game(DIALECTS["cube answered on the next"].replace("Takes", "7akes"))
    assert record.game == only_game(DIALECTS["cube answered on the next"]).game
    assert [fault.line for fault in record.faults] == [FIRST_ROW_LINE + 2]


def test_a_missing_turn_is_reported():
    record = only_game(mat().replace("66:", ""))
    assert "a turn of Bob is missing" in record.faults[0].message
    assert record.game.moves == sample_game().moves[:3] + sample_game().moves[4:]


def test_a_closed_out_side_need_not_roll():
    closed = ";".join(map(str, [-1, *[2] * 6, *[0] * 6, 3, *[0] * 5, -14, *[0] * 6]))
    cell = f"31: Illegal play (0;0;1;0;0;Ann;Bob;0;0;0;1;0;{closed};2;1;)"
    record = only_game(mat([(cell, ""), ("21: 13/10", "66:")]))
    assert [(seat, str(play)) for seat, play in record.game.moves] == [(0, "13/10"), (1, "pass")]
    assert record.faults == []


def test_missing_names_are_reported():
    record = only_game(mat(names=""))
    assert record.game.moves == sample_game().moves
    assert "names is missing" in record.faults[0].message


def test_plays_after_the_end_are_reported():
    game = random_game(1)
    text = mat_text([game])
    rows = len(re.findall(r"\d\)", text))
    record = only_game(text + f"{rows + 1}) 21: 3/1 2/1\n")
    assert record.game == game
    assert "already over" in record.faults[0].message


@pytest.mark.parametrize(
    "text",
    [
        '; [Variation "Nackgammon"]\n' + mat(),
        ";Game type: Backgammon +1\n" + mat(),
        '; [Variant "HyperGammon (3)"]\n; [Game Type "Money"]\n' + mat(),
        mat().replace("\n", "\n; variant = plakoto\n", 1),
        mat().replace("  1)", "; Set Pos=-b-\n  1)"),
    ],
)
@pytest.mark.parametrize("tags", ["", TAGS])
def test_another_variant_is_left_out_and_the_file_joined_to_it_is_not(text, tags):
    other, usual = parse_mat(text + tags + mat())
    assert (other.game.moves, usual.game) == ([], sample_game())
    assert "left out" in other.faults[0].message


@pytest.mark.parametrize("value", ["Backgammon", "standard backgammon", "-", "7 point match"])
def test_the_usual_game_has_several_names(value):
    assert only_game(f";Game type: {value}\n" + mat()).game == sample_game()


def test_forced_plays_that_are_left_blank_are_made():
    game = random_game(4)

    def write(play):
        return "" if len(play.before.legal_plays(play.dice)) == 1 else str(play)

    blanks = [str(play) for _, play in game.moves if not write(play)]
    assert set(blanks) > {"pass", str(game.moves[-1].play)}
    record = only_game(rewritten(game, write))
    assert (record.game, record.faults) == (game, [])


@pytest.mark.parametrize(
    ("written", "names"),
    [
        (("Ann,1500", "Bob, 1612.37"), ("Ann", "Bob")),
        (("Lee, Ann,987", "R2"), ("Lee, Ann", "R2")),
        (("bot,1", "bot,2"), ("bot,1", "bot,2")),
    ],
)
def test_a_rating_is_no_part_of_a_name(written, names):
    assert only_game(mat(names="{} : 0     {} : 0".format(*written))).game.names == names


def test_gnubg_joins_the_next_title_to_an_unfinished_row():
    text = mat().rstrip() + " " + mat().partition("\n\n")[2].replace("Game 1", "Game 2")
    assert [record.game for record in parse_mat(text)] == [sample_game()] * 2


def test_an_endless_game_is_cut_at_the_limit(monkeypatch):
    monkeypatch.setattr(replay, "MAX_TURNS", 6)
    record = only_game(mat())
    assert record.game.moves == sample_game().moves[:6]
    assert "limit of 6 turns" in record.faults[0].message


@pytest.mark.parametrize(
    ("size", "cause"), [(0, "no games"), (MAX_FILE_SIZE, "no games"), (MAX_FILE_SIZE + 1, "5 MB")]
)
def test_files_without_games_or_past_the_limit_are_refused(tmp_path, size, cause):
    (tmp_path / "big.mat").write_bytes(b"1: " * (size // 3) + b"1" * (size % 3))
    with pytest.raises(InputError, match=cause):
        read_games(tmp_path / "big.mat")


SCRAPS = st.sampled_from(
    [*"0123456789/*():;? \t\n\0٣²", "Game 1\n", "bar", "off", "Wins", "Takes", "31:", "25/0", "(2)"]
) | st.text(max_size=4)
EDITS = st.lists(st.tuples(st.integers(0, len(mat())), st.integers(0, 6), SCRAPS), max_size=5)


@settings(max_examples=120)
@given(EDITS)
def test_a_damaged_file_gives_only_legal_plays_and_real_lines(edits):
    text = mat()
    for at, cut, scrap in edits:
        text = text[:at] + scrap + text[at + cut :]
    for record in parse_mat(text):
        assert len(record.lines) == len(record.game.moves)
        assert all(play in play.before.legal_plays(play.dice) for _, play in record.game.moves)
        assert all(1 <= fault.line <= text.count("\n") + 1 for fault in record.faults)
        assert all(fault.message.isprintable() for fault in record.faults)


@given(st.lists(SCRAPS, max_size=60))
def test_rubbish_in_one_game_leaves_the_next_whole(scraps):
    assert parse_mat(mat([]) + "".join(scraps) + "\n" + mat())[-1].game == sample_game()


def bore_off(record):
    return any(move.play.points for move in record.game.moves[-1:])


def test_real_files(shared_data):
    folder = shared_data / "matches"
    sources = (folder / "SOURCES.tsv").read_text("utf-8").splitlines()[1:]
    read = {}
    for name, *_, games in (line.split("\t") for line in sources):
        read[name] = read_games(folder / name)
        assert len(read[name]) == int(games)
        faults = [fault.line for record in read[name] for fault in record.faults]
        assert faults == ([71, 98, 104] if "illegal" in name else [])
        # Only a resignation's last roll may go without a move or a fault.
        rolls = len(re.findall(rb" [1-6]{2}:", (folder / name).read_bytes()))
        turns = sum(len(record.game.moves) for record in read[name]) + len(faults)
        assert turns <= rolls <= turns + sum(not bore_off(record) for record in read[name])
        assert all(record.result for record in read[name])
    same = [[record.game for record in read[name]] for name in read if "_same_" in name]
    assert same[0] == same[1]
