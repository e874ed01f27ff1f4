"""Saved games, profiles and ranking points."""

import contextlib
import json
import random
import re
import shutil
import threading

import pytest

from bg.engine.stake import Stake
from bg.errors import GammonError, InputError
from bg.play import lobby, opponents, profiles, saves, storage, wording
from bg.play.opponents import NetworkCode
from bg.play.profiles import ProfileResult, Standing
from bg.play.settings import PlaySettings
from bg.play.study import history, progress
from bg.play.study.quiz import Quiz
from bg.play.study.replay import Replay
from tests.helpers import FROZEN_NET
from tests.play.helpers import FIXTURES, last_turn, new_game, play_on, resumed, sound_play, to_move

BOT = """\
from pathlib import Path
Path(__file__).with_name("ran").touch()

class Bot:
    def play(self, position, dice, rules):
        return position.legal_plays(dice, rules)[0]
"""
EVALUATOR = """\
import numpy as np
import bg

class Mine(bg.Evaluator):
    def estimate(self, boards):
        return np.tile([0.5, 0, 0, 0.5, 0, 0], (len(boards), 1))
"""


def mid_turn(**choices):
    session = play_on(new_game(**choices), lambda session: len(session.game.moves) > 5)
    step = sound_play(session).steps[0]
    session.move(step.source, step.target)
    return session


def game_file(home):
    (path,) = (home / "games").glob("*.json")
    return path


@pytest.mark.parametrize("rules", ["standard", "casual"])
def test_a_game_resumes_mid_turn_and_goes_on_as_it_would_have(rules):
    first = mid_turn(opponent="easy", rules=rules)
    first.close()
    second = resumed()
    assert (second.game, second.dice) == (first.game, first.dice)
    assert (second.turn.steps, second.last_steps) == (first.turn.steps, first.last_steps)
    second.undo()
    assert play_on(second).game == play_on(new_game("easy", rules=rules)).game


def test_only_a_game_that_fits_every_choice_is_resumed():
    old = mid_turn(opponent="easy", colour="black")
    old.close()
    others = [{"profile": "Bob"}, {"opponent": "normal"}, {"seed": 9}, {"rules": "casual"}]
    assert not any(session.resumed for session in [resumed(**choices) for choices in others])
    assert resumed("EASY", colour="Black", seed=1).saved.id == old.saved.id


def test_two_open_games_lose_nothing():
    first = to_move(new_game("easy"))
    second = resumed("easy")
    assert second.saved.id != first.saved.id
    play_on(first)
    play_on(second)
    assert sum(profiles.standings()[0].total) == 2


def test_results_that_arrive_together_are_all_kept():
    result = {"Ann": ProfileResult(opponent="easy", won=True, points=10)}
    threads = [threading.Thread(target=profiles.record, args=(str(n), result)) for n in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert profiles.standings() == [Standing("Ann", 80, {"easy": (8, 0)})]


def test_a_restored_copy_of_a_game_does_not_count_again(gammon_home):
    session = last_turn(new_game("easy"))
    path = game_file(gammon_home)
    copy = path.read_bytes()
    assert play_on(session).counted and not path.exists()
    path.write_bytes(copy)
    assert not play_on(resumed()).counted
    assert profiles.standings() == [Standing("Ann", 10, {"easy": (1, 0)})]


def test_a_kill_between_the_last_move_and_the_record_loses_nothing(monkeypatch):
    session = last_turn(new_game("easy"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(profiles, "record", lambda *_: exit())
        play_on(session)
    session.close()
    assert resumed().is_over
    assert profiles.standings() == [Standing("Ann", 10, {"easy": (1, 0)})]


@pytest.mark.parametrize(
    ("name", "points"),
    [
        *[("random", 0), ("greedy", 0), ("easy", 10), ("normal", 30), ("expert", 100)],
        *[("net", 300), ("NET@0", 300), ("net@1", 300), ("net@2", 300), ("net@3", 300)],
        *[("human", 0), ("expert@0", 0), ("bot.py:Mine", 0), (str(FROZEN_NET), 0)],
    ],
)
def test_ranking_points(name, points):
    assert opponents.ranking_points(opponents.lasting_name(name)) == points


def test_a_hint_costs_the_points_even_after_a_resume():
    session = to_move(new_game("easy"))
    session.note_hint()
    session.close()
    play_on(resumed())
    assert profiles.standings() == [Standing("Ann", 0, {"easy": (1, 0)})]


def test_a_chosen_seed_earns_points_only_the_first_time_it_is_dealt():
    play_on(new_game("easy"))
    play_on(new_game("easy"))
    play_on(new_game("easy", profile="Bob"))
    assert [(row.name, row.points) for row in profiles.standings()] == [("Ann", 10), ("Bob", 0)]


def test_two_people_both_get_the_result():
    play_on(new_game("human", guest="Bob"))
    assert sorted(row.records["human"] for row in profiles.standings()) == [(0, 1), (1, 0)]


def test_the_leaderboard_ranks_by_points_and_shows_names_as_typed():
    for game, (name, points) in enumerate([("[red]x", 10), ("李", 300), ("Zoë", 10), ("李", 0)]):
        profiles.record(
            str(game), {name: ProfileResult(opponent="net", won=points > 0, points=points)}
        )
    assert profiles.leaderboard_text().splitlines() == [
        "Rank  Name    Points  Won  Lost  Record by opponent",
        "   1  李         300    1     1  net 1-1",
        "   2  Zoë         10    1     0  net 1-0",
        "   2  [red]x      10    1     0  net 1-0",
    ]


@pytest.mark.parametrize(
    "choices",
    [
        *({"profile": name} for name in ("", " ", "x" * 25, "a\x1b[2J", "\udcff")),
        *({"opponent": name} for name in ("", "nett", "net@9", "a\nb")),
        *({"colour": "red"}, {"rules": "wild"}, {"seed": -1}, {"guest": "Bob"}),
        {"opponent": "human", "guest": "Ann"},
    ],
)
def test_a_bad_choice_is_refused_and_leaves_no_game(choices):
    with pytest.raises(InputError):
        new_game(**choices)
    assert not list(saves.unfinished())


def changed(change):
    def damage(data):
        change(game := json.loads(data))
        return json.dumps(game).encode()

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        lambda data: b"[]",
        lambda data: b"[" * 100_000,
        lambda data: bytes(range(256)),
        changed(lambda game: game.update(version="1")),
        changed(lambda game: game.update(stream=[-1, 0])),
        changed(lambda game: game["turns"][-1].update(dice=[6, 6], moves=[])),
        changed(lambda game: game["turns"][0].update(moves=[])),
        changed(lambda game: game["turns"][-1].update(moves=[[[99, 1]]])),
    ],
)
def test_a_damaged_game_is_set_aside_with_a_message(damage, gammon_home, caplog):
    mid_turn().close()
    path = game_file(gammon_home)
    path.write_bytes(data := damage(path.read_bytes()))
    assert not resumed("random").resumed
    (aside,) = path.parent.glob("*.damaged-*")
    assert aside.read_bytes() == data and aside.name in caplog.text


@pytest.mark.parametrize("name", ["profiles.json", "settings.json"])
def test_a_damaged_shared_file_is_set_aside(name, gammon_home, caplog):
    gammon_home.mkdir()
    (gammon_home / name).write_text('{"version": 1, "results": 7', encoding="utf-8")
    assert PlaySettings.load() == PlaySettings() and play_on(new_game()).counted
    (aside,) = gammon_home.glob(f"{name}.damaged-*")
    assert aside.read_text(encoding="utf-8").endswith("7") and "damaged" in caplog.text


def test_a_newer_file_is_left_alone_and_the_result_waits(gammon_home, caplog):
    session = last_turn(new_game("easy"))
    path = gammon_home / "profiles.json"
    path.write_bytes(b'{"version": 2}')
    assert not play_on(session).counted
    session.close()
    assert path.read_bytes() == b'{"version": 2}' and "newer Gammon" in caplog.text
    with pytest.raises(storage.StorageError, match="newer"):
        profiles.standings()
    path.unlink()
    assert resumed().counted


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_reads_the_same(encoding, gammon_home):
    first = mid_turn(profile="李")
    first.close()
    path = game_file(gammon_home)
    text = json.dumps(json.loads(path.read_bytes()), indent=1, ensure_ascii=False)
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert resumed(profile="李").saved == first.saved


def test_a_folder_that_cannot_be_written_does_not_stop_the_game(gammon_home, caplog):
    gammon_home.write_bytes(b"a file in the folder's place")
    session = play_on(resumed("random"), until=lambda session: False)  # it saves every turn
    assert session.is_over and not session.is_saved
    assert caplog.text.count("not being saved") == 1


def test_a_saved_game_never_runs_a_class_that_was_not_named_again(tmp_path, gammon_home, caplog):
    (tmp_path / "bot.py").write_text(BOT, encoding="utf-8")
    name = f"{tmp_path / 'bot.py'}:Bot"
    new_game().close()
    path = game_file(gammon_home)
    path.write_bytes(changed(lambda game: game["setup"].update(opponent=name))(path.read_bytes()))
    with pytest.raises(InputError, match="give that name"):
        lobby.resume_listed(path)
    assert not resumed().resumed and name in caplog.text
    assert not (tmp_path / "ran").exists()
    assert resumed(name).resumed and (tmp_path / "ran").exists()


def test_an_evaluator_plays_but_is_never_loaded_on_a_saved_games_word(tmp_path):
    (tmp_path / "mine.py").write_text(EVALUATOR, encoding="utf-8")
    name = f"{tmp_path / 'mine.py'}:Mine@1"
    play_on(new_game(name, to=3), lambda session: session.state.turn > 3).close()
    ((path, _),) = saves.unfinished()
    with pytest.raises(InputError, match="give that name"):
        lobby.resume_listed(path)
    assert resumed(name).bot.plies == 1


def test_a_module_reaches_the_opponent_each_time_and_is_never_saved(gammon_home, monkeypatch):
    given = []
    plugins = NetworkCode("mine.py:Net", "mine.py:inputs")
    for loader in ("load_player", "load_model"):
        monkeypatch.setattr(opponents, loader, lambda name, *code: given.append(code))
    lobby.start(lobby.checked_setup("Ann", str(FROZEN_NET)), plugins).close()
    assert lobby.resume_listed(path := game_file(gammon_home), plugins).resumed
    assert given == [plugins, plugins] and b"mine.py" not in path.read_bytes()


def test_a_run_folder_is_found_again_from_another_folder(tmp_path, monkeypatch):
    (tmp_path / "my-run").mkdir()
    shutil.copy(FROZEN_NET, tmp_path / "my-run" / "model.safetensors")
    monkeypatch.chdir(tmp_path)
    new_game("my-run@1").close()
    monkeypatch.chdir(tmp_path.parent)
    session = resumed()
    assert session.resumed and session.names[1] == "my-run@1" and session.bot.plies == 1


def test_two_games_keep_each_others_settings():
    first = PlaySettings.load()
    second = PlaySettings.load()
    first.change("tutor", True)
    second.change("profile", "李")
    assert PlaySettings.load() == PlaySettings(tutor=True, profile="李")


def test_format_1_still_reads(gammon_home):
    shutil.copytree(FIXTURES / "format-1", gammon_home)
    assert PlaySettings.load() == PlaySettings(profile="李", tutor=True, theme="light")
    assert profiles.standings() == [Standing("李", 10, {"easy": (1, 0)})]
    session = resumed(profile="李")
    assert (session.game.position.id, session.dice) == ("4G3wADiwc/ABJA", (2, 2))
    assert len(session.turn.steps) == 1


def test_format_2_still_reads(gammon_home):
    shutil.copytree(FIXTURES / "format-2", gammon_home)
    assert PlaySettings.load() == PlaySettings(profile="Ann", home_left=True, roll_yourself=True)
    session = resumed()
    assert (len(session.games), session.state.score, session.dice) == (2, (0, 1), (5, 2))
    assert Replay.named("1", "Ann").game == session.games[0]
    assert (len(quiz := Quiz("Ann")), quiz.session.position.id) == (2, "sGfwATDgc/ABMA")
    assert "over 1 game" in progress.text("Ann")


def test_format_3_still_reads(gammon_home):
    shutil.copytree(FIXTURES / "format-3", gammon_home)
    (path,) = history.latest_first("Ann")
    stored = path.read_bytes()
    assert "Ann: PR 590.9, over 1 game" in progress.text("Ann") and len(Quiz("Ann")) == 2
    assert path.read_bytes() == stored


def test_a_kept_match_still_reads(gammon_home):
    shutil.copytree(FIXTURES / "kept", gammon_home)
    (path,) = history.latest_first("Ann")
    stored = path.read_bytes()
    stake = Stake(jacoby=True, beavers=True)
    (line,) = wording.finished_games("Ann").values()
    assert "kept   lost 0-4 against Bob, 1 game" in line
    game = Replay.named("1", "Ann").game
    assert (game.names, game.stake, game.points) == (("Ann", "Bob"), stake, 4)
    assert [made.action.word for made in game.cube_actions] == ["double", "beaver"]
    assert Quiz("Ann").session.setup.stake == stake
    assert "over 1 kept game" in progress.text("Ann") and path.read_bytes() == stored


def test_any_change_to_a_kept_match_is_read_or_refused(gammon_home):
    chance = random.Random(0)
    values = [None, 0, 1, 7, 2**70, 1e308, True, "", "pass", "/" * 14, "A" * 14, [], [0, 9], {}]
    (fixture,) = FIXTURES.glob("kept/kept/*.json")
    path = gammon_home / "kept" / fixture.name
    path.parent.mkdir(parents=True)
    for _ in range(60):
        node, key = chance.choice(list(places(stored := json.loads(fixture.read_bytes()))))
        node[key] = chance.choice(values)
        path.write_text(json.dumps(stored), encoding="utf-8")
        assert progress.text("Ann") and len(wording.finished_games("Ann")) <= 1
        with contextlib.suppress(GammonError):
            replay = Replay.named("1", "Ann")
            while replay.board_state() and replay.go(1):
                replay.ending()
        with contextlib.suppress(GammonError):
            Quiz("Ann").session.board_state()


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def use_everything():
    """The figures that are shown. Any error but a GammonError fails the test."""
    PlaySettings.load()
    resumed().close()
    shown = [progress.text("Ann"), *wording.finished_games("Ann").values()]
    with contextlib.suppress(GammonError):
        shown.append(profiles.leaderboard_text())
    with contextlib.suppress(GammonError):
        Replay.named("1", "Ann").board_state()
    with contextlib.suppress(GammonError):
        Quiz("Ann").session.board_state()
    return "\n".join(shown)


@pytest.mark.parametrize("huge", [10**400, 1e308], ids=["whole", "float"])
@pytest.mark.parametrize("name", ["games/*", "history/*", "profiles.json", "settings.json"])
def test_a_huge_number_anywhere_in_a_file_is_never_added_up_or_shown(name, huge, gammon_home):
    (fixture,) = (FIXTURES / "format-3").glob(name)
    path = gammon_home / fixture.relative_to(FIXTURES / "format-3")
    stored = json.loads(fixture.read_bytes())
    for node, key in list(places(stored)):
        if type(usual := node[key]) in (int, float):
            shutil.rmtree(gammon_home, ignore_errors=True)
            path.parent.mkdir(parents=True)
            node[key] = huge
            path.write_text(json.dumps(stored), encoding="utf-8")
            node[key] = usual
            assert not re.search(r"\d{20}|\binf\b|\bnan\b", use_everything()), key
            assert any(path.parent.glob(f"{path.name}*"))  # where it was, or set aside


def test_any_change_to_a_stored_value_is_read_or_refused(gammon_home):
    chance = random.Random(0)
    values = [None, 0, 1, 3, -1, 7, 2**70, 0.5, True, "", "pass", "take", "/" * 14, [], [0, 9], {}]
    for _ in range(25):
        shutil.rmtree(gammon_home, ignore_errors=True)
        shutil.copytree(FIXTURES / "format-2", gammon_home)
        for path in gammon_home.glob("*/*.json"):
            node, key = chance.choice(list(places(stored := json.loads(path.read_bytes()))))
            node[key] = chance.choice(values)
            path.write_text(json.dumps(stored), encoding="utf-8")
        assert use_everything()
