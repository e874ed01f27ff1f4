import io
import re
import subprocess
import sys

import pytest

import bg
from bg.play import profiles
from bg.play.coach import COACH
from bg.play.settings import PlaySettings
from bg.play.study.quiz import Quiz
from bg.tui.plain.game import PlainGame
from tests.helpers import GAMMON
from tests.play.helpers import THREE_ONE, blundered, new_game, play_on, sound_play, three_one


class Typist(io.StringIO):
    """Plays the game to its end, and then types what it was given."""

    def __init__(self, session, afterwards):
        super().__init__(afterwards)
        self.session = session

    def readline(self, size):
        return super().readline(size) if self.session.is_over else f"{sound_play(self.session)}\n"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def transcript(session, source):
    sink = io.StringIO()
    source = io.StringIO(source) if isinstance(source, str) else source
    PlainGame(session, PlaySettings(), source, sink).run()
    return sink.getvalue()


@pytest.mark.parametrize("rules", ["standard", "casual"])
@pytest.mark.parametrize("opponent", ["easy", "human"])
def test_a_whole_game(rules, opponent, tmp_path):
    session = new_game(opponent, rules=rules)
    text = transcript(session, Typist(session, f"8/5\nsave {tmp_path / 'my game'}\nleaderboard\n"))
    assert text.isascii() and "the game is over" in text.lower()
    assert ("Opening roll" if rules == "standard" else "Coin flip") in text
    assert text.count(" rolls ") == len(session.game.moves)
    margin = r" a (single game|gammon|backgammon): \d points?" if rules == "standard" else ""
    assert re.search(rf"\*\*\* {session.names[session.game.winner]} wins{margin}! \*\*\*", text)
    assert text.count("Error rate") == text.count("Luck") == len(session.people)
    assert re.search(rf"1  Ann .* {opponent} [01]-[01]", text)
    assert ("Type save" in text) == (tmp_path / "my game.mat").exists() == (rules == "standard")


def test_a_turn_with_no_move_passes_by_itself():
    session = new_game("human")
    assert "cannot move, so the turn passes" in transcript(session, Typist(session, ""))


@pytest.mark.parametrize(
    "typed", ["8/5 6/5", "6-5 8-5", "8 5 6 5", "31: 8/5, 6/5\r", "\ufeff8/5\t6/5", "8/5\n\n6/5"]
)
def test_spellings(typed):
    assert "Ann rolls 3-1 and plays 8/5 6/5." in transcript(three_one(), f"{typed}\n")


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("13/12", "13/12 is blocked."),
        ("6/off", "Not all your checkers are home."),
        ("13", "From 13 you can reach: 10, 9."),
        ("8/5", "So far: 8/5. Left to play: 1."),
        ("8/5\nundo\nundo", "There is no move to take back"),
        ("8/5\npass", "You must play the 1."),
        ("hint", "1. 8/5 6/5 "),
        ("tutor\n8/7 8/5", "Tutor: 8/5 6/5 was better"),
        ("chances on", "Winning chances for Ann: 50%."),
        ("chances maybe", "Say chances on or chances off."),
        ("moves", "  24/20\n"),
        ("describe", "random: 5 on 19, 3 on 17, 5 on 12, 2 on 1, 0 on the bar"),
        ("8/5 6/5\nhistory", "   1. Ann 3-1: 8/5 6/5\n   2. random "),
        ("HELP odds", "11  12  14  15  15  17"),
        ("help me", "There is no page 'me'"),
        ("save", "or a page is for the end"),
        ("hnit", "'hnit' is no play and no command"),
        ("8/5 " * 5000, "That line is too long"),
        ("menu\neasy\nBob\nblack\ncasual", "Bob (X) against easy (O), casual rules"),
        ("menu\nnobody\n\n\n\n8/5 6/5", "Ann rolls 3-1 and plays 8/5 6/5."),
        ("tutor\n8/7 8/5\nsee", "The better play of 3-1: 8/5 6/5."),
        ("tutor\n8/7 8/5\nagain\n8/5 6/5", "Ann rolls 3-1 and plays 8/5 6/5."),
        ("again", "You can try again when the tutor has spoken."),
        ("options home left", "   1  2  3  4  5  6 "),
        ("options roll\n8/5 6/5\n13/11\n\noptions", "Ann to roll> \nRoll the dice first."),
        ("options colour", "There is no option 'colour'"),
        ("double", "This game has no cube."),
        ("resign", "played to its end"),
        ("quiz\nreplay\nprogress", "Ann has no finished games to replay yet."),
        ("replay nowhere.mat", "Cannot read nowhere.mat"),
        ("help questions", "Are the dice fair?"),
        ("menu\neasy\n\n\nmatch\n0\nmenu\neasy\n\n\nmatch\n3\nrestart\nmenu\n1", "Resuming"),
        ("8/5\nmenu\n\n\n\n\nmenu\n1", "Resuming your saved game."),
    ],
    ids=lambda text: text[:20],
)
def test_commands(typed, answer):
    text = transcript(three_one(), f"{typed}\n")
    assert answer in text and text.isascii()
    assert text.endswith("The game is saved. Run gammon play again to go on with it.\n")


def test_restart_records_nothing():
    text = transcript(three_one(), "8/5 6/5\nrestart\nquit\nhelp\n")
    assert text.count("Opening roll") == 2 and "Commands" not in text
    assert not profiles.standings()


@pytest.mark.parametrize("word", ["restart", "new", "hint", "h", "resign", "tutor\n8/7 8/5\nagain"])
def test_a_person_at_a_terminal_is_asked_before_any_loss(word):
    session = three_one(opponent="easy", cube=True)
    text = transcript(session, Terminal(f"{word}\n\n"))
    assert "[y/N]" in text and text.count("Opening roll") == 1
    assert session.prize == 10 and not session.is_over


def test_a_match_by_words():
    typed = "8/5 6/5\ndouble\n\npass\n\nresign\nreject\nresign gammon\naccept\nhistory\n"
    session = three_one(opponent="human", guest="Bob", to=2)
    text = transcript(session, typed)
    for phrase in (
        *("Bob to roll or double> ", "Bob doubles to 2.", "Ann to take or pass> ", "score 1 of 2"),
        *("Match to 2: Ann 0, Bob 1.", "Crawford game", "rejects the resignation", "the match"),
    ):
        assert phrase in text
    assert session.is_finished and text.isascii()


def test_replay_quiz_and_stats_as_commands(gammon, monkeypatch):
    assert gammon("replay").status == gammon("quiz").status == 1
    blundered()
    monkeypatch.setattr(sys, "stdin", io.StringIO("\nprevious\nstep 0\ndescribe\nx\n"))
    text = gammon("replay", "--profile", "Ann").out
    assert "Step 2 of" in text and "Blunder: 8/5 6/5 was better" in text
    assert "The better play of 3-1: 8/5 6/5." in text and "a number from 1 to" in text
    best = COACH.hints((quiz := Quiz("Ann").session).position, quiz.dice, quiz.rules)[0].play
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"24/1\n{best}\n{best}\nquit\n"))
    text = gammon("quiz", "--profile", "Ann").out
    assert f"{best} is 1st of" in text
    assert "Right!" in text and text.endswith("1 right out of 1.\n")
    assert re.match(r"Ann: PR \d", gammon("stats", "--profile", "Ann").out)


def test_a_killed_game_resumes_in_the_middle_of_its_turn(gammon, monkeypatch, caplog):
    command = [*GAMMON, "play", "easy", "--seed", str(THREE_ONE), "--profile", "Ann"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"\xff\xfe\n8/5\n")
        process.stdin.flush()
        assert any(b"So far" in line for line in process.stdout)
        process.kill()
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    done = gammon("play")
    assert (done.status, done.err) == (0, "") and not caplog.text
    assert "So far: 8/5. Left to play: 1." in done.out and "Ann to play 3-1" in done.out


def test_the_commands_refuse_a_bad_name_and_list_the_profiles(gammon):
    done = gammon("play", "nett")
    assert done.status == 1 and done.err.count("\n") == 1 and "nett" in done.err
    play_on(new_game("easy", profile="[red]x"))
    assert "1  [red]x      10" in gammon("leaderboard").out


def test_a_game_with_the_cube_prints_ids_that_hold_it(gammon, monkeypatch, caplog):
    monkeypatch.setattr(sys, "stdin", io.StringIO("quit\n"))
    start = "XGID=--B-B--------------a-a----:1:1:1:21:2:0:0:7:2"
    out = gammon("play", "--plain", "--new", "--cube", "--from", start).out
    printed = re.search(r"Position ID: .*", out)[0]
    assert bg.hint(printed, network="net").stake == bg.Stake(2, 0, 7, (2, 0))
    assert "leaves out the ID's rules" in caplog.text
