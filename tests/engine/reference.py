"""The rules written as plainly as possible. It shares no code with the engine.

A state is (mine, theirs): each side's 26 counts by its own points, with 0 off and 25 the bar.
"""


def steps(state, die):
    """Each point that the die can move from, and the state that follows."""
    mine, theirs = state
    rearmost = max((point for point in range(1, 26) if mine[point]), default=0)
    for source in range(1, 26):
        target = source - die
        if not mine[source] or (mine[25] and source != 25):
            continue
        if target >= 1 and theirs[25 - target] >= 2:
            continue
        if target <= 0 and rearmost > 6:
            continue
        if target < 0 and source != rearmost:
            continue
        new_mine = list(mine)
        new_theirs = list(theirs)
        new_mine[source] -= 1
        new_mine[max(target, 0)] += 1
        if target >= 1 and theirs[25 - target] == 1:
            new_theirs[25 - target] = 0
            new_theirs[25] += 1
        yield source, (tuple(new_mine), tuple(new_theirs))


def sequences(state, dice):
    """Every way to take steps until none is left: the (source, die) pairs, and the last state."""
    stuck = True
    for die in set(dice):
        left = list(dice)
        left.remove(die)
        for source, following in steps(state, die):
            stuck = False
            for taken, end in sequences(following, left):
                yield ((source, die), *taken), end
    if stuck:
        yield (), state


def legal_sequences(position, dice, rules):
    dice = list(dice) * 2 if dice[0] == dice[1] else list(dice)
    found = list(sequences((position.on_roll, position.waiting), dice))
    if rules.name == "casual":
        return found

    # The largest sum of dice is the most dice, and failing that the larger die.
    most = max(sum(die for _, die in taken) for taken, _ in found)
    allowed = {end for taken, end in found if sum(die for _, die in taken) == most}
    # The last checker may come off with one die where two would leave the same board.
    return [(taken, end) for taken, end in found if end in allowed]


def results(position, dice, rules):
    return {end for _, end in legal_sequences(position, dice, rules)}


def state_after(play):
    return play.after.waiting, play.after.on_roll
