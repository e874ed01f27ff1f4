"""A short match with a cube and with mistakes by both sides, and names that look like markup."""

from bg.formats.match_files import read_games

MARKUP = ("</script><script>alert(1)</script>", '"><img src=x onerror=alert(2)>{{7*7}}&amp;')
MATCH = """\
 3 point match

 Game 1
 North : 0                          South : 0
  1) 31: 24/21 24/23                61: 13/7 8/7
  2) 42: 8/4 6/4                    53: 8/3 6/3
  3)  Doubles => 2                   Takes
  4) 66: 13/7(4)                    11: 24/22 6/4*
  5) 66:                             Doubles => 4
  6)  Drops                          Wins 2 points

 Game 2
 North : 0                          South : 2
  1)                                65: 24/13
  2) 31: 6/3 6/5                    42: 8/4 6/4
                                     Wins 1 point
"""


def match_file(folder, name="match.mat", text=MATCH):
    path = folder / name
    path.write_text(text, "utf-8")
    return path


def match_games(folder, names=("North", "South")):
    games = [record.game for record in read_games(match_file(folder))]
    for game in games:
        game.names = names
    return games
