"""sim/grid/ against Pillow's line drawing, NetworkX's shortest paths and math.atan2."""

import itertools
import math
import random
import subprocess

import networkx
import pytest
from PIL import Image, ImageDraw

from harness import BUILD

WIDTH, HEIGHT = 9, 7
TILES = [(x, y) for y in range(HEIGHT) for x in range(WIDTH)]
OFFSETS = [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)]


def ask(questions):
    text = "".join(" ".join(map(str, question)) + "\n" for question in questions)
    probe = BUILD / "test/sim/grid/grid_probe"
    output = subprocess.run([probe], input=text, capture_output=True, text=True, check=True).stdout
    answers = [[int(word) for word in line.split()] for line in output.splitlines()]
    assert len(answers) == len(questions)
    return answers


def pairs(numbers):
    return list(zip(numbers[::2], numbers[1::2]))


def pillow_line(start, end):
    image = Image.new("L", (WIDTH, HEIGHT))
    ImageDraw.Draw(image).line([start, end], fill=1)
    drawn = [tile for tile, lit in zip(TILES, image.tobytes()) if lit]
    return sorted(drawn, key=lambda tile: math.dist(start, tile))


@pytest.mark.parametrize("shift", [0, -5, 32000])
def test_every_line_is_pillows(shift):
    ends = list(itertools.product(TILES, TILES))
    answers = ask([["l", *(n + shift for n in start + end)] for start, end in ends])
    for (start, end), answer in zip(ends, answers):
        assert pairs([n - shift for n in answer]) == pillow_line(start, end)


def test_the_longest_line_does_not_overflow():
    [answer] = ask([["l", -32768, -32768, 32767, 32767]])
    assert pairs(answer) == [(n, n) for n in range(-32768, 32768)]


def test_sight_is_blocked_only_between_the_ends():
    generator = random.Random(1)
    for eye in TILES[::4]:
        walls = {tile for tile in TILES if generator.random() < 0.25}
        [seen] = ask([["v", *eye, *(int(tile in walls) for tile in TILES)]])
        assert seen == [walls.isdisjoint(pillow_line(eye, tile)[1:-1]) for tile in TILES]


def test_a_cone_is_45_degrees_each_way():
    offsets = [offset for offset in itertools.product(range(-6, 7), repeat=2) if any(offset)]
    for (x, y), answer in zip(offsets, ask([["c", 3, -2, 3 + x, y - 2] for x, y in offsets])):
        turns = [math.degrees(math.atan2(y, x) - math.atan2(dy, dx)) for dx, dy in OFFSETS]
        assert answer == [abs(math.remainder(turn, 360)) < 45.001 for turn in turns]


def networkx_paths(costs, neighbours, goal):
    """Each tile's distance, and the lowest first direction among all its shortest paths."""
    graph = networkx.DiGraph()
    graph.add_nodes_from(TILES)
    for (x, y), exits in zip(TILES, costs):
        for way, (dx, dy) in enumerate(OFFSETS[:neighbours]):
            if exits[way] and (x + dx, y + dy) in graph:
                graph.add_edge((x, y), (x + dx, y + dy), weight=exits[way], way=way)
    before, distance = networkx.dijkstra_predecessor_and_distance(graph.reverse(), goal)
    return [
        (distance.get(tile, -1),
         min((graph[tile][step]["way"] for step in before.get(tile, [])), default=-1))
        for tile in TILES
    ]


@pytest.mark.parametrize("neighbours", [4, 8])
@pytest.mark.parametrize("prices", [[1], [0, 1, 1], [0, 0, 1], [0, 1, 2, 3], [0, 1, 9, 65535]])
def test_paths_are_networkxs_with_the_first_direction_on_a_tie(neighbours, prices):
    generator = random.Random(2)
    cases = [(goal, [generator.choices(prices, k=8) for _ in TILES]) for goal in TILES[::2]]
    answers = ask([["p", *goal, neighbours, *itertools.chain(*costs)] for goal, costs in cases])
    for (goal, costs), answer in zip(cases, answers):
        assert pairs(answer) == networkx_paths(costs, neighbours, goal)


def test_a_goal_outside_the_grid_has_no_path():
    open_ground = [1] * 8 * len(TILES)
    answers = ask([["p", *goal, 4, *open_ground] for goal in [(0, 0), (-1, 0), (0, HEIGHT)]])
    assert answers[1] == answers[2] == [-1] * 2 * len(TILES)
