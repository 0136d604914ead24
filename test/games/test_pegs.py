"""Peg solitaire against a plain Python search over sets of holes."""

import functools

from harness import ROOT, lockstep, lockstep_json, read_lines

BOARD = frozenset((x, y) for x in range(4) for y in range(4))
GOAL = frozenset({(2, 3)})


def successors(pegs):
    return [
        pegs - {(x, y), (x + dx, y + dy)} | {(x + 2 * dx, y + 2 * dy)}
        for x, y in pegs
        for dx, dy in ((0, 1), (0, -1), (1, 0), (-1, 0))
        if (x + dx, y + dy) in pegs and (x + 2 * dx, y + 2 * dy) in BOARD - pegs
    ]


@functools.cache
def can_win(pegs):
    return pegs == GOAL or any(map(can_win, successors(pegs)))


def test_the_small_board_has_the_counts_of_a_naive_search():
    states, level = [], {BOARD - {(1, 0)}}
    while level:
        states += level
        level = {after for pegs in level for after in successors(pegs)}
    edges = [(pegs, after) for pegs in states for after in successors(pegs)]

    (report,) = lockstep_json("traverse", "pegs", "--scenario", "4x4", code=1)
    assert (report["states"], report["transitions"]) == (len(states), len(edges))
    assert (report["wins"], report["shortest_win"]) == (1, 14)
    assert report["softlocks"] == report["stuck"] == sum(not can_win(pegs) for pegs in states)
    assert sum(crossing["transitions"] for crossing in report["crossings"]) == sum(
        can_win(pegs) and not can_win(after) for pegs, after in edges
    )


def test_the_english_board_starts_as_published():
    # The well-known numbers of positions after n jumps from an empty centre, without symmetry.
    (report,) = lockstep_json("traverse", "pegs", "--max-depth", 7, code=None)
    assert report["scenario"] == "english"
    assert report["states"] == 1 + 4 + 12 + 60 + 296 + 1338 + 5648 + 21842


def test_the_stored_solution_ends_with_one_peg_in_the_centre():
    trace = ROOT / "traces/pegs/english.jsonl"
    lockstep("replay", trace)
    end = read_lines(trace)[-1]
    assert (end["status"], end["values"]) == ("won", {"pegs": [{"x": 3, "y": 3}]})
