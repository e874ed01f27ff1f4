"""Learning from finished games: the history, replays, the quiz and progress."""
