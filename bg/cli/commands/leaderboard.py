"""`gammon leaderboard`."""

from bg.cli.output import show


def leaderboard() -> None:
    """Rank the local profiles by the points that they have earned."""
    from bg.play.profiles import leaderboard_text

    show(leaderboard_text())
