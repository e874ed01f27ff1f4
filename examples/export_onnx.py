"""Export the network, and play with nothing of Gammon's: only onnxruntime and docs/export.md.

`best_play` is a whole bot in plain Python, to be ported to another language: the legal plays, that
page's inputs for each, and the choice. A side is 26 counts by its own points: 0 is borne off and 25
is the bar.
"""

import math
import tempfile
from pathlib import Path

import onnxruntime

POINTS = range(1, 25)
POINTS_WON = [1, 2, 3, -1, -2, -3]  # by the side on roll, in each of the six outcomes
THROWS = [(a, b) for a in range(1, 7) for b in range(1, 7)]
RACE_DIVISORS = [24, 128, 64, 16, 12, 1, 1, 16]
CONTACT_DIVISORS = [24, 16, 96, 36, 24, 25, 25, 4, 6, 1, 128, 96, 64, 36, 36, 162, 12]


def best_play(session, on_roll, waiting, dice):
    """The play's steps, each a point that a checker leaves and one that it reaches."""
    plays = legal_plays(on_roll, waiting, dice)
    for (me, _), steps in plays.items():
        if me[0] == 15:  # nothing beats ending the game, but a win that is certain would tie
            return steps

    # After a play the opponent is on roll. So its side goes first, the equities are its own, and
    # the lowest is the best for us.
    rows = [inputs(other, me) for me, other in plays]
    (outcomes,) = session.run(["outcomes"], {"inputs": rows})
    equities = outcomes @ POINTS_WON
    return list(plays.values())[equities.argmin()]


def legal_plays(on_roll, waiting, dice):
    """For each position that a play can lead to, with the mover's side first, the steps to it."""
    high = max(dice)
    low = min(dice)
    orders = [[high] * 4] if high == low else [[high, low], [low, high]]
    found = [furthest_plays(on_roll, waiting, order) for order in orders]

    # As many dice as possible must be played, and the higher if only one can be.
    most = max(played for played, _ in found)
    legal = [plays for played, plays in found if played == most]
    return legal[0] if most == 1 else legal[0] | legal[-1]


def furthest_plays(on_roll, waiting, order):
    """How many of the dice can be played in this order, and the plays that use so many."""
    plays = {(tuple(on_roll), tuple(waiting)): []}
    for played, die in enumerate(order):
        longer = {}
        for (me, other), steps in plays.items():
            for step in legal_steps(me, other, die):
                longer[after_step(me, other, step)] = [*steps, step]
        if not longer:
            return played, plays
        plays = longer
    return len(order), plays


def legal_steps(me, other, die):
    last = rearmost(me)
    sources = [25] if me[25] else [p for p in POINTS if me[p]]
    for p in sources:
        if p > die and not blocked(other, p - die):
            yield p, p - die
        elif last <= 6 and (p == die or p == last < die):
            yield p, 0


def after_step(me, other, step):
    source, target = step
    me = list(me)
    other = list(other)
    me[source] -= 1
    me[target] += 1
    if target and other[25 - target]:  # a hit
        other[25 - target] = 0
        other[25] += 1
    return tuple(me), tuple(other)


def inputs(on_roll, waiting):
    """The 275 extended inputs. The first 198 are the raw ones."""
    values = point_units(on_roll) + point_units(waiting)
    values += [on_roll[25] / 2, on_roll[0] / 15, 1, waiting[25] / 2, waiting[0] / 15, 0]
    values += scaled(race(on_roll), RACE_DIVISORS) + scaled(race(waiting), RACE_DIVISORS)
    in_contact = rearmost(on_roll) + rearmost(waiting) > 25
    for me, other in ((on_roll, waiting), (waiting, on_roll)):
        values += scaled(contact(me, other), CONTACT_DIVISORS) if in_contact else [0] * 17

    mine = pips_to(on_roll, 0) + waste(on_roll)
    theirs = pips_to(waiting, 0) + waste(waiting)
    lead = (theirs - mine + 4) / math.sqrt(mine + theirs + 8)
    lead = min(max(round(32 * lead) / 32, -8), 8)
    values += [int(not in_contact)]
    values += [round(255 / (1 + math.exp(-slope * lead))) / 255 for slope in (2, 0.6)]

    hits = [landings(on_roll, waiting, throw) & blots(on_roll, waiting) for throw in THROWS]
    return values + [sum(p in hit for hit in hits) / 16 for p in POINTS]


def scaled(counts, divisors):
    return [min(count, 255) / divisor for count, divisor in zip(counts, divisors, strict=True)]


def point_units(me):
    units = [lambda n: n == 1, lambda n: n >= 2, lambda n: n >= 3, lambda n: max(n - 3, 0) / 2]
    return [float(unit(me[p])) for unit in units for p in POINTS]


def rearmost(me):
    return max(p for p in range(26) if me[p])


def pips_to(me, point):
    return sum(count * max(p - point, 0) for p, count in enumerate(me))


def waste(me):
    stacks = 2 * max(me[1] - 1, 0) + max(me[2] - 1, 0) + max(me[3] - 3, 0)
    return stacks + sum(me[p] == 0 for p in (4, 5, 6))


def race(me):
    crossovers = sum(me[p] * ((p - 1) // 6) for p in range(1, 26))
    return [
        rearmost(me),
        pips_to(me, 0),
        pips_to(me, 6),
        crossovers,
        waste(me),
        me[0] > 0,
        me[25] > 0,
        pips_to(me, 18),
    ]


def blocked(other, p):
    return p >= 1 and other[25 - p] >= 2


def blots(me, other):
    return {p for p in POINTS if other[25 - p] == 1 and p < rearmost(me)}


def landings(me, other, throw):
    a, b = throw
    standing = {p for p in POINTS if me[p]}
    reached = set()
    for dice in [(a, a, a, a)] if a == b else [(a, b), (b, a)]:
        landed = set()
        for step, die in enumerate(dice):
            if step >= me[25]:
                targets = {p - die for p in standing | landed}
                landed |= {p for p in targets if p >= 1 and not blocked(other, p)}
            elif blocked(other, 25 - die):
                break
            else:
                landed.add(25 - die)
        reached |= landed
    return reached


def escapes(other, p):
    return sum(
        not (blocked(other, p - a) and blocked(other, p - b)) and not blocked(other, p - a - b)
        for a, b in THROWS
    )


def makes_point(me, throw, p):
    if p > 8:
        return False
    a, b = throw
    together = me[p + a] >= 2 if a == b else me[p + a] > 0 and me[p + b] > 0
    return me[p] == 1 or (me[p] == 0 and me[25] == 0 and together)


def contact(me, other):
    reach = {throw: landings(me, other, throw) for throw in THROWS}
    hits = [landed & blots(me, other) for landed in reach.values()]
    made = "".join("x" if me[p] >= 2 else " " for p in POINTS)
    anchors = [p for p in range(18, 25) if me[p] >= 2]
    back = anchors[0] if anchors else rearmost(me)
    fewest = min(escapes(other, p) for p in range(15, 26))
    return [
        sum(len(hit) >= 1 for hit in hits),
        sum(len(hit) >= 2 for hit in hits),
        sum(max(hit, default=0) for hit in hits) * 8 // 36,
        sum(not landed for landed in reach.values()) if rearmost(me) > 6 else 0,
        sum(any(makes_point(me, throw, p) for p in reach[throw]) for throw in THROWS),
        made[:6].count("x") ** 2,
        min(max(map(len, made.split()), default=0), 6) ** 2,
        len(blots(me, other)),
        25 - anchors[0] if anchors else 0,
        max(len(anchors) - 1, 0),
        pips_to(me, max(24 - rearmost(other), 0)),
        pips_to(me[:back], 4),
        sum(me[p] * (p - 6) * escapes(other, p) for p in range(7, 26)) // 32,
        escapes(other, rearmost(me)),
        fewest,
        fewest**2 // 8,
        sum(me[3:12]),
    ]


def main():
    import bg  # only to make the file, and to check the choices
    from bg.cli.commands.export import export

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "net.onnx")
        export("net", path)  # gammon export net net.onnx
        session = onnxruntime.InferenceSession(path)

    net = bg.load_network("net")
    position = bg.Position.start()
    for dice in [(3, 1), (6, 2), (6, 4), (5, 5), (4, 3), (2, 2)]:
        steps = best_play(session, position.on_roll, position.waiting, dice)
        play = position.parse_play(" ".join(f"{source}/{target}" for source, target in steps), dice)
        print(f"{dice[0]}-{dice[1]}  ONNX: {play!s:20} Gammon: {net.play(position, dice)}")
        position = play.after


if __name__ == "__main__":
    main()
