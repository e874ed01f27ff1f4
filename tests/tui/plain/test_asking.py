import io
import signal

from bg.play.settings import PlaySettings
from bg.play.study.replay import Replay
from bg.tui.plain import study
from bg.tui.plain.console import Console
from tests.helpers import position
from tests.play.study.test_asking import START, game_of

RACE = game_of(position({6: 2, 2: 1}, {5: 3}), (2, 1), "6/3")


class Interrupting(io.StringIO):
    """Presses Ctrl-C at the first report of progress."""

    def write(self, text):
        if text.endswith("games so far."):
            signal.raise_signal(signal.SIGINT)
        return super().write(text)


def transcript(game, *lines, sink=None):
    sink = sink or io.StringIO()
    source = io.StringIO("\n".join([*lines, "close"]))
    study.replay(Console(PlaySettings(), source, sink), Replay([game]))
    text = sink.getvalue()
    assert text.isascii() and "\r" not in text and max(map(len, text.splitlines())) <= 80
    return text


def test_a_typed_play_is_drawn_described_and_judged():
    game = game_of(START, (3, 1), "8/7 8/5")
    text = transcript(game, "8/4 6/5", "8 5 6 5", "describe", "h", "id", "help", "why")
    for phrase in (
        "Your play of 3-1 for Bob: 8/5 6/5.\n8/5 6/5 is 1st of 16, and loses nothing.",
        "Bob: 2 on 24, 5 on 13, 2 on 8, 4 on 6, 2 on 5,",
        "No dice are left for 6/5.",
        "Bob has 16 legal plays with 3-1.",
        "Position ID 4HPwATDgc/ABMA",
        "rollout [N]",
        "'why' is no command of a replay",
    ):
        assert phrase in text


def test_b_alone_is_back_and_before_a_number_it_is_the_bar():
    text = transcript(game_of(position({25: 1}, {6: 2}), (2, 1), "bar/22"), "b 22", "b")
    assert "bar/22 is the only choice" in text and "There is no more" in text


def test_ctrl_c_stops_a_rollout_and_the_replay_goes_on():
    before = signal.getsignal(signal.SIGINT)
    text = transcript(RACE, "rollout 2560", "rollout 2", sink=Interrupting())
    assert "Stopped after " in text and "2,560 games a play" not in text
    assert text.count("Rollout by net") == 2 and "2 games a play" in text
    assert signal.getsignal(signal.SIGINT) == before
