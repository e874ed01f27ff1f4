"""What an analysis takes a game to be played for, and one line that says so."""

from collections.abc import Iterable

from bg.engine.stake import CENTRE, MONEY, NO_CUBE, Stake

CUBELESS = "cubeless money play"


def stake_to_judge(stated: Stake | None, cube: bool | None) -> Stake | None:
    """What the input states, unless `cube` asks for figures with or without the cube."""
    if stated and stated.length == MONEY and stated.limit == NO_CUBE:
        stated = None
    if cube is None:
        return stated
    if not cube:
        return None
    return stated or Stake()


def games_terms(stakes: Iterable[Stake | None]) -> str:
    """Such as `a match to 7 with the cube`, for games that began with these stakes."""
    stakes = list(stakes)
    automatic = any(map(is_doubled_automatically, stakes))
    distinct = dict.fromkeys(_terms(stake, automatic) for stake in stakes)
    return ", or ".join(distinct) or CUBELESS


def position_terms(stake: Stake | None) -> str:
    """The same for one position, with its score."""
    terms = games_terms([stake])
    if stake is None or stake.length == MONEY:
        return terms
    crawford = ""
    if stake.crawford:
        crawford = ", in the Crawford game"
    elif stake.length > 1 and max(stake.score) == stake.length - 1:
        crawford = ", post-Crawford"
    return f"{terms}, at {stake.score[0]}-{stake.score[1]}{crawford}"


def is_doubled_automatically(stake: Stake | None) -> bool:
    return stake is not None and stake.owner == CENTRE and stake.cube > 1


def _terms(stake: Stake | None, automatic_doubles: bool) -> str:
    if stake is None:
        return CUBELESS
    contest = f"a match to {stake.length}" if stake.length else "money play"
    if stake.limit == NO_CUBE:
        return f"{contest} with no cube"

    rules = [f"the cube up to {stake.limit}" if stake.is_limited else "the cube"]
    if stake.jacoby:
        rules.append("the Jacoby rule")
    if stake.beavers:
        rules.append("beavers")
    if stake.raccoons:
        rules.append("raccoons")
    if automatic_doubles:
        rules.append("automatic doubles")
    return f"{contest} with {listed(rules)}"


def listed(items: Iterable[str]) -> str:
    """Such as `a, b and c`."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last
