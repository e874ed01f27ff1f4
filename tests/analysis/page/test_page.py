"""What a page says, and the command that writes it. `test_browser.py` has what it does."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest

import bg
from bg.analysis.page import writer
from bg.analysis.page.outline import Outline
from bg.analysis.page.turns import listed_plays, reviewed_turns
from bg.engine.step import Action
from bg.formats.match_files import read_games
from bg.formats.record import Fault
from tests.analysis.page.helpers import MARKUP, MATCH, match_file, match_games

NET = ("--network", "net")


@pytest.fixture(scope="module")
def search():
    return bg.load_network("net").search(bg.STANDARD)


class Tags(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.texts = []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    @property
    def addresses(self):
        return [each["id"] for _, each in self.tags if each.get("class") == "turn"]


def test_a_turn_is_a_play_a_double_or_an_answer(tmp_path):
    game = bg.review(match_file(tmp_path), network="net").games[0]
    turns = list(reviewed_turns(game))
    cubes = {n: (turn.last.action, turn.offer) for n, turn in enumerate(turns, 1) if not turn.play}
    assert cubes == {
        5: (Action.DOUBLE, 2),
        6: (Action.TAKE, 2),
        10: (Action.DOUBLE, 4),
        11: (Action.PASS, 4),
    }
    assert [turn.seat for turn in turns] == [0, 1] * 5 + [0]
    assert [turn.seat_on_roll for turn in turns] == [0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 1]


@pytest.mark.parametrize("cube", [None, False])
def test_the_sums_are_those_of_the_printed_review(tmp_path, search, cube):
    review = bg.review(match_file(tmp_path), network="net", cube=cube)
    outline = Outline([review], search)
    for player, sums in zip(review.players, outline.sums(outline.matches).values(), strict=True):
        tally = sums.overall.tally
        assert (tally.rolls, tally.decisions) == (player.rolls, player.decisions)
        assert (tally.pr, tally.luck) == pytest.approx((player.pr, player.luck))
        assert sum(each.tally.luck for each in sums.by_kind.values()) == pytest.approx(player.luck)
        for kind, expected in player.by_kind.items():
            assert sums.by_kind[kind].tally.pr == pytest.approx(expected.pr)
    mistakes = [sums.overall for sums in outline.sums(outline.matches).values()]
    assert sum(each.errors + each.blunders for each in mistakes) == len(review.mistakes)


def test_the_chances_are_the_near_sides_for_the_match(tmp_path, search):
    [match] = Outline([bg.review(match_file(tmp_path), network="net")], search).matches
    first, second = match.games
    assert first.turns[0].chances == pytest.approx(0.47, abs=0.05)
    # The pass leaves North at 3-away, 1-away in the Crawford game, where the next one begins.
    assert first.turns[-1].chances == pytest.approx(0.25, abs=0.01)
    assert second.turns[0].chances == pytest.approx(0.25, abs=0.03)
    assert second.final_chances == 0  # North resigned the match


def test_a_player_stays_near_whichever_seat_a_file_gives_them(tmp_path, search):
    reviews = [
        bg.review(match_games(tmp_path, names), network="net")
        for names in [("Bob", "Ann"), ("Ann", "Cy"), ("Ann", "Ann")]
    ]
    outline = Outline(reviews, search)
    assert [match.games[0].people[0].name for match in outline.matches] == ["Ann"] * 3
    assert len(outline.sums(outline.matches)) == 4  # two of them are namesakes
    as_second, as_first, _ = (match.turns for match in outline.matches)
    assert [1 - shown.chances for shown in as_second] == pytest.approx(
        [shown.chances for shown in as_first]
    )


def test_a_poor_play_is_listed_at_its_rank_though_it_was_judged_deeply(tmp_path):
    [game, _] = match_games(tmp_path)
    worst = bg.hint("start", (3, 1), network="net").plays[-1].play
    game = replace(game, moves=[game.moves[0]._replace(play=worst)], cube_actions=[], stake=None)
    [decision] = bg.review(game).decisions
    listed = listed_plays(decision, bg.load_network("net@1").search(bg.STANDARD))
    assert [each.rank for each in listed[:5]] == [1, 2, 3, 4, 5]
    assert listed[0].ranked.play == decision.better
    assert listed[5].rank > 12
    assert listed[5].ranked.loss == pytest.approx(decision.loss)


def test_names_stay_text(tmp_path):
    pages = tmp_path / "plain.html", tmp_path / "markup.html"
    for names, page in zip([("North", "South"), MARKUP], pages, strict=True):
        bg.review(match_games(tmp_path, names), network="net", html=page)
    plain, markup = map(Tags, pages)
    assert [(tag, set(each)) for tag, each in markup.tags] == [
        (tag, set(each)) for tag, each in plain.tags
    ]
    assert set(MARKUP) <= set(markup.texts)


def test_the_command_puts_several_files_on_a_page_and_names_no_folder(gammon, tmp_path):
    match_file(tmp_path, "a<b>\u202e.mat")
    match_file(tmp_path, "faulty.mat", MATCH.replace("8/3 6/3", "<i>8/3</i>"))
    match_file(tmp_path, "notes.txt", "No match.")
    page = tmp_path / "page.html"
    assert gammon("review", tmp_path, *NET, "--html", page, "--json").json["skipped"]

    tags = Tags(page)
    assert len(set(tags.addresses)) == len(tags.addresses) == 14 + 6
    assert {"game-1-turn-11", "match-2-game-2-turn-3"} <= set(tags.addresses)
    text = "".join(tags.texts)
    assert "a<b>\\u202e.mat" in text and "<i>8/3</i>" in text
    assert tmp_path.name not in page.read_text("utf-8")


def test_a_long_match_is_small(tmp_path):
    """At this rate 3 MB holds 1,400 turns, which is 21 games: the most in a match to 11."""
    games = []
    bg.play_match("net", "normal", games=2, seed=1, on_game=games.append)
    for game in games:
        game.stake = bg.Stake(length=11)
    page = tmp_path / "page.html"
    bg.review(games, network="net", html=page)
    text = page.read_text("utf-8")
    turns = re.findall('<template class="turn".*?</template>', text)
    assert len("".join(turns).encode()) / len(turns) < 1700


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("page.txt", MATCH, "must end in .html"),
        ("match.mat", MATCH, "must end in .html"),
        ("missing/page.html", MATCH, "a folder that exists"),
        ("page.html", MATCH * 3, "at most 20 turns"),
        ("page.html", "Game 1\n Ann : 0   Bob : 0\n Wins 1 point\n", "no game has a play"),
    ],
)
def test_no_page_is_written_for_bad_input(gammon, tmp_path, monkeypatch, name, text, message):
    monkeypatch.setattr(writer, "MAX_TURNS", 20)
    path = match_file(tmp_path, text=text)
    status, _, err = gammon("review", path, *NET, "--html", tmp_path / name)
    assert status == 1 and message in err and err.count("\n") == 1
    assert list(tmp_path.iterdir()) == [path] and path.read_text("utf-8") == text


def test_a_page_replaces_only_a_page_of_ours(gammon, tmp_path):
    page = tmp_path / "page.html"
    command = ("review", match_file(tmp_path), *NET, "--html", page)
    assert gammon(*command).status == gammon(*command).status == 0
    page.write_text("<!doctype html><title>My club</title>", "utf-8")
    assert "exists and is not a page that Gammon wrote" in gammon(*command).err
    assert "My club" in page.read_text("utf-8")


def test_a_turn_after_a_gap_says_why(tmp_path, search):
    [record, _] = read_games(match_file(tmp_path))
    del record.game.moves[1], record.lines[1]
    record.game.cube_actions = []
    record.faults = [Fault(5, "an illegal play"), Fault(8, "another")]
    review = replace(bg.review(record.game, network="net"), records=[record])
    gaps = [shown.gap for shown in Outline([review], search).matches[0].turns]
    assert gaps[:3] == [[], record.faults[:1], []]
