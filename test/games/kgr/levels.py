"""Levels of our own, in the original's two formats."""

from pathlib import Path

ARENA = """\
.
.  E     N   Z        E
MMMMHMMMMMMMMZ  TTTTTHMMFMMM
.   H        Z       H
.   H  R   N Z       H   N
MMMMMMMMMHMMMMMMM MMMMMMMMHM
.        H  TTTT          H
.  N     H  XX     E      H
MMMMMMMMMMMMMMMMMMMMMMMMMMMM
XXXXXXXXXXXXXXXXXXXXXXXXXXXX"""


def layout(picture):
    """The rows of a picture, in which a dot is a space, filled up with free cells."""
    return "".join(row.replace(".", " ").ljust(28) for row in picture.split("\n")).ljust(560)


def level_file(picture, rules="T", dig_while_falling=True, name="level.txt"):
    setting = "" if dig_while_falling else "// .dwf false\n"
    Path(name).write_text(f"// G001 {rules} own N\n{setting}// L001\n//  {layout(picture)}\n")
    return name


def recording_file(picture, name="r.txt", **changes):
    keys = {"Content": "135,5,255", "Draws": "0", "Layout": layout(picture).replace(" ", "\\s"),
            "Rules": 84, "Prefix": "plws", "Level": 1, "Width": 28, "Height": 20, "Mode": 3,
            "KeyOption": 5, "Speed": 10, "Score": 0, **changes}
    Path(name).write_text("[own001]\n" + "".join(f"{key}={keys[key]}\n" for key in keys))
    return name
