"""Errors whose message is one line that a user can act on."""


class GammonError(Exception):
    """The command line prints these without a traceback."""


class InputError(GammonError, ValueError):
    """A name, number, file or move that cannot be used."""


class NewerFormatError(InputError):
    """A file that a later version of Gammon wrote."""


class PositionError(InputError):
    """An ID or board that is no backgammon position."""


class MalformedPlayError(InputError):
    """Text that does not read as a play."""


class IllegalPlayError(InputError):
    """A play that the rules forbid. The message names the rule."""


class AmbiguousPlayError(InputError):
    """Text that fits more than one legal play."""


class PlayerError(GammonError, RuntimeError):
    """A player crashed, hung or broke the rules."""


class TrainingError(GammonError, RuntimeError):
    """A training run cannot go on. Its last checkpoint is still good."""


def quoted(text: object, limit: int = 60) -> str:
    """A user's text, made safe and short enough for a one-line message."""
    shown = str(text)
    return repr(shown if len(shown) <= limit else shown[: limit - 3] + "...")
