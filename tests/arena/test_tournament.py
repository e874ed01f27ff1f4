import dataclasses
import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from IPython.lib.pretty import pretty

import bg
from bg.arena.plot import tournament_figure
from bg.arena.report import match_text, tournament_json, tournament_text
from bg.arena.tournament import MOST_SNAPSHOTS, play_tournament, with_snapshots, with_wildcards
from bg.errors import InputError
from bg.nn.run_folder import RunFolder

FIELD = ["easy", "random", "normal"]
GAMES = 30


@pytest.fixture(scope="module")
def result():
    return play_tournament(FIELD, GAMES, seed=1)


@pytest.fixture
def run(tmp_path, bad_judge):
    folder = tmp_path / "run $1$" / "snapshots"
    folder.mkdir(parents=True)
    for games in range(0, 14_000, 1000):
        model = dataclasses.replace(bad_judge.model, recipe={"games": games, "cpu_seconds": 1.5})
        model.save(folder / f"games-{games:09}.safetensors")
    model.save(folder.parent / "model.safetensors")
    return folder.parent


def test_the_ladder_comes_out_in_order(result):
    assert [FIELD[player] for player in result.ranking()] == ["normal", "easy", "random"]
    assert result.games == 3 * GAMES


def test_ratings_are_the_least_squares_fit(result):
    design = np.array([np.eye(3)[a] - np.eye(3)[b] for a, b in result.matches])
    means, errors = np.array([match.points for match in result.matches.values()]).T
    fit = np.linalg.pinv(design)
    ratings = np.array([result.rating(player) for player in range(3)])
    assert ratings == pytest.approx(np.array([fit @ means, np.sqrt(fit**2 @ errors**2)]).T)


@pytest.mark.usefixtures("long_batches")
def test_each_match_has_its_own_dice_and_can_be_replayed(result):
    assert len({match.seed for match in result.matches.values()}) == 3
    assert bg.play_match("easy", "normal", GAMES, result.match(0, 2).seed) == result.match(0, 2)


def test_workers_change_nothing(result):
    assert play_tournament(FIELD, GAMES, seed=1, workers=3) == result


def test_a_tournament_that_has_hardly_begun_can_be_reported():
    seen = []
    play_tournament(FIELD, 10, seed=1, on_progress=seen.append)
    assert len(tournament_json(seen[0])["matches"]) == 1
    assert tournament_text(seen[0]).count(" .") == 3 + 4
    assert all(match.games for match in seen[2].matches.values())


def test_a_run_stands_for_its_snapshots_only_when_alone(run):
    names = with_snapshots(str(run), is_alone=True)
    assert len(set(names)) == MOST_SNAPSHOTS
    assert "games-000000000" in names[0] and "games-000013000" in names[-1]
    assert with_snapshots(str(run), is_alone=False) == [str(run)]
    deeper = [f"{name}@1" for name in names]
    assert with_snapshots(f"{run / 'snapshots'}@1", is_alone=False) == deeper


def test_python_takes_runs_paths_and_players_as_the_command_does(run):
    def names(players):
        stop = threading.Event()
        stop.set()
        return [entrant.name for entrant in bg.play_tournament(players, stop=stop).entrants]

    snapshots = with_snapshots(str(run), is_alone=True)
    assert names(run) == names([RunFolder(run)]) == snapshots
    mixed = [run, run / "snapshots", bg.load_player("easy"), f"{run}/m*"]
    assert names(iter(mixed)) == [str(run), *snapshots, "easy", str(run / "model.safetensors")]
    for alone in ("easy", bg.load_player("easy"), None):
        with pytest.raises(InputError, match="2 to 64 players, not 1"):
            names(alone)


def test_results_print_as_the_commands_do(result):
    assert str(result) == pretty(result) == tournament_text(result)
    assert str(result.match(0, 1)) == pretty(result.match(0, 1)) == match_text(result.match(0, 1))


def test_a_wildcard_that_the_shell_left_is_expanded(run):
    files = [str(path) for path in sorted((run / "snapshots").iterdir())]
    assert with_wildcards([f"{run}/snapshots/*", "easy"]) == [*files, "easy"]
    assert with_wildcards([f"{run}/s*/games-00001?000.*@1"]) == [f"{it}@1" for it in files[10:]]
    odd = run.rename(run.with_name("run [1]"))
    assert with_wildcards([f"{odd}/m*"]) == [str(odd / "model.safetensors")]


def test_snapshots_are_drawn_as_a_curve(run):
    files = sorted((run / "snapshots").iterdir())
    result = play_tournament([files[2], files[0], "easy"], 2, seed=1, luck=False)
    curve = tournament_figure(result).axes[0].containers[0].lines[0]
    assert list(curve.get_xdata()) == [0, 2000]
    assert list(curve.get_ydata()) == [result.rating(1).mean, result.rating(0).mean]


@pytest.mark.usefixtures("long_batches")
def test_the_command(gammon, result, tmp_path):
    args = "tournament", *FIELD, "--games", GAMES, "--seed", 1
    report = gammon(*args, "--json", "--plot", tmp_path / "ratings.svg").json
    assert [player["rating"] for player in report["players"]] == [
        result.rating(player).mean for player in range(3)
    ]
    assert [(match["a"], match["b"]) for match in report["matches"]] == [(0, 1), (0, 2), (1, 2)]
    assert ElementTree.parse(tmp_path / "ratings.svg").getroot().tag.endswith("svg")
    assert " 1 normal " in gammon(*args).out


def test_the_command_on_a_run(gammon, run, tmp_path):
    report = gammon("tournament", run, "--games", 1, "--no-luck", "--json").json
    assert report["players"][-1]["training"] == {
        "run": str(run),
        "games": 13000,
        "cpu_seconds": 1.5,
    }


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["easy"], "2 to 64 players"),
        (["easy"] * 65, "2 to 64 players"),
        (["easy", "no/such/*.safetensors"], "no file or folder matches"),
        (["easy", "random", "--to", "26"], "1 to 25"),
        (["easy", "nobody"], "unknown player"),
        (["easy", "random", "--games", "0"], "games must be"),
        (["easy", "random", "--plot", "ratings.doc"], "must end in"),
        (["easy", "random", "--plot", "no/such/ratings.png"], "folder that exists"),
    ],
)
def test_bad_input_gets_one_line(gammon, args, cause):
    status, out, err = gammon("tournament", *args)
    assert status and not out
    assert cause in err and err.count("\n") == 1
