"""Compare two players three ways: in plain games, for money with the cube, and in matches."""

import bg

A = "net"
B = "normal"

for label, cube in (("Plain games", False), ("With the cube", True)):
    result = bg.play_match(A, B, games=40, seed=1, cube=cube, luck=False)
    low, high = result.ci95
    print(f"{label}: {A} wins {result.points_per_game:+.2f} a game ({low:+.2f} to {high:+.2f})")

result = bg.play_match(A, B, games=20, seed=1, to=3, luck=False)
print(f"Matches to 3: {A} wins {result.match_win_rate:.0%}")
for player in result.players:
    answers = f"{player.takes} takes, {player.passes} passes"
    print(f"  {player.name}: {player.doubles} doubles, {answers}")
