"""The rules of warren.c once more, from its opening comment, for a search that shares no code."""

WALLS = {(1, 1), (3, 1)}
DOOR = (4, 0)
MOVES = {"STAY": (0, 0), "LEFT": (-1, 0), "RIGHT": (1, 0), "UP": (0, -1), "DOWN": (0, 1)}
# The rabbit; the fox's column, heading and whether it rests; the carrots; ticks until the door is
# open, or None while it is shut.
START = ((0, 0), (3, -1, False), frozenset({(2, 1), (0, 2)}), None)


def step(state, direction):
    (x, y), (fox, heading, rests), carrots, wait = state
    to = (x + MOVES[direction][0], y + MOVES[direction][1])
    rabbit = to if 0 <= to[0] < 5 and 0 <= to[1] < 3 and to not in WALLS else (x, y)
    if rests:
        heading = heading if 0 <= fox + heading < 5 else -heading
        fox += heading
    carrots -= {rabbit}
    if not carrots:
        wait = 3 if wait is None else max(wait - 1, 0)
    return rabbit, (fox, heading, not rests), carrots, wait


def status(state):
    rabbit, (fox, _, _), _, wait = state
    return "lost" if rabbit == (fox, 2) else "won" if rabbit == DOOR and wait == 0 else "running"


def explore():
    """Every state, with a shortest way to it."""
    ways = {START: []}
    queue = [START]
    for state in queue:
        for direction in MOVES if status(state) == "running" else ():
            if (after := step(state, direction)) not in ways:
                ways[after] = [*ways[state], direction]
                queue.append(after)
    return ways
