"""A model of Wine's Minesweeper on its first board, written from watching it play."""

import functools
import itertools
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[4] / "sdk/python"))
from lockstep_runtime import LOST, RUNNING, WON, Game, serve  # noqa: E402

SIDE, MINES, TICKS_A_SECOND = 9, 10, 60
COVERED, QUESTION, FLAG, OPEN = range(4)
CELLS = list(itertools.product(range(SIDE), repeat=2))


@functools.cache
def around(cell):
    return [other for other in CELLS if max(abs(a - b) for a, b in zip(cell, other)) == 1]


def middle_of(cell):
    return {"x": 13 + 16 * cell[0], "y": 41 + 16 * cell[1]}


class Board:
    def __init__(self, seed):
        self.seed, self.ticks, self.seconds, self.flags, self.status = seed, 0, 0, 0, "WAITING"
        self.marks, self.mines, self.held = dict.fromkeys(CELLS, COVERED), set(), set()

    def count(self, cell):
        return len(self.mines.intersection([cell, *around(cell)]))

    def covered(self):
        return len(CELLS) - MINES - sum(self.marks[cell] == OPEN for cell in CELLS
                                        if cell not in self.mines)

    def lay_mines(self, spared):
        """The first click seeds MSVC's rand with the time."""
        state, draws = 10 ** 9 + self.seed + self.ticks // TICKS_A_SECOND, []
        while len(self.mines) < MINES:
            state = (state * 214013 + 2531011) % 2 ** 32
            draws.append((state >> 16 & 0x7FFF) % SIDE)
            if len(draws) % 2 == 0:
                self.mines |= {tuple(draws[-2:])} - {spared}
        self.status = "PLAYING"

    def open(self, cell):
        if self.marks[cell] in (FLAG, OPEN):
            return
        self.marks[cell] = OPEN
        if cell in self.mines:
            self.status = "GAMEOVER"
        if self.count(cell) == 0:
            for other in around(cell):
                self.open(other)

    def open_around(self, cell):
        flags = sum(self.marks[other] == FLAG for other in around(cell))
        if self.marks[cell] == OPEN and flags == self.count(cell):
            for other in around(cell):
                self.open(other)

    def mark(self, cell):
        before = self.marks[cell]
        self.marks[cell] = {COVERED: FLAG, FLAG: QUESTION, QUESTION: COVERED, OPEN: OPEN}[before]
        self.flags += (self.marks[cell] == FLAG) - (before == FLAG)

    def change_button(self, button, cell):
        self.held ^= {button}
        is_alone = not self.held - {button}
        if button in self.held:
            if button == "right" and is_alone:
                self.mark(cell)
        elif not is_alone:
            self.open_around(cell)
        elif button == "left":
            if self.status == "WAITING":
                self.lay_mines(cell)
            self.open(cell)


class Minesweeper(Game):
    name = "winemine"
    scenarios = ("start",)
    commands = {"input": {"buttons": [], "x": int, "y": int}}

    def reset(self, seed):
        return Board(seed)

    def legal(self, board):
        return [("input", {"buttons": buttons, **middle_of(cell)})
                for cell in CELLS for buttons in ([], ["left"], ["right"], ["left", "right"])]

    def accepts(self, board, command, args):
        return True

    def legal_commands(self, board):
        return ["input"]

    def step(self, board, command, args, events):
        board.ticks += 1
        for button in ("left", "right"):
            if (button in args["buttons"]) != (button in board.held):
                board.change_button(button, ((args["x"] - 5) // 16, (args["y"] - 33) // 16))
        if board.covered() == 0 and board.status == "PLAYING":
            board.status, board.flags = "WON", MINES
            board.marks.update(dict.fromkeys(board.mines, FLAG))
        board.seconds += board.status == "PLAYING" and board.ticks % TICKS_A_SECOND == 0

    def status(self, board):
        return {"WON": WON, "GAMEOVER": LOST}.get(board.status, RUNNING)

    def values(self, board):
        return {
            "status": board.status, "seconds": board.seconds, "flags": board.flags,
            "covered": board.covered(),
            "columns": [{"cells": [
                {"FlagType": board.marks[x, y], "IsMine": int((x, y) in board.mines),
                 "NumMines": board.count((x, y))} for y in range(SIDE)]} for x in range(SIDE)],
        }


if __name__ == "__main__":
    serve(Minesweeper)
