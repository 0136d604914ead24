import gzip
import json
import subprocess

import pytest
from harness import LOCKSTEP, lockstep, lockstep_json, read_lines, write_lines

CLEAN = "frame,input,x,speed\n0,left,1250,1.5\n1,right,-81,0.125\n2,,82,3\n"


@pytest.fixture
def diff(tmp_path):
    def run(first, second, *options, code):
        for name, text in (("a.log", first), ("b.log", second)):
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return lockstep_json("diff", "a.log", "b.log", *options, code=code, cwd=tmp_path)[0]
    return run


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header.split(","), *rows])


def fields(result):
    return [(field["path"], field["expected"], field["actual"])
            for field in result["divergence"]["fields"]]


def notes(result):
    return " ".join(result["divergence"]["notes"])


def caveats(result):
    return " ".join(caveat["text"] for caveat in result["caveats"])


def test_padded_digits_are_hexadecimal(diff, tmp_path):
    log = "frame,input,x\n0000,0008,0050\n0001,0008,%s\n"
    result = diff(log % "0051", log % "0052", code=1)
    assert (result["divergence"]["tick"], fields(result)) == (1, [("/x", 0x51, 0x52)])
    report = lockstep("diff", "a.log", "b.log", code=1, cwd=tmp_path).stdout
    assert "diverged at frame 1" in report and "0x51 against 0x52" in report and "b.log:3" in report
    assert fields(diff(log % "0051", log % "0052", "--decimal", "x", code=1)) == [("/x", 51, 52)]


SAVED_OTHERWISE = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal comma": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "title": "Run 3, level 1\n,,,\nExported,2024\n" + CLEAN,
    "groups and units": "time,,state,state\n" + CLEAN.replace("speed\n", "speed\nn,,px,px/s\n"),
    "blank rows": CLEAN.replace("\n", ",\r\n  \r\n,,,\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "comments": "# made by a script\n# " + CLEAN.replace("\n1,", "\n# level 2, at last\n1,"),
    "names": ' Speed ,X,"FRAME",Input\n15e-1,1250.0,0,"left"\n.125,−81,1, right\n3,0x52,2',
    "utf-16": gzip.compress(CLEAN.encode("utf-16")),
    "json": '{"frame":0,"input":"left","ball":{"x":"0x4E2","speed":1.50}}\n'
            '{"frame":1,"input":"right","ball":{"x":-81,"speed":0.125}}\n'
            '{"frame":2,"input":null,"ball":{"x":82,"speed":3}}\n',
}


@pytest.mark.parametrize("form", SAVED_OTHERWISE)
def test_a_log_reads_the_same_however_it_was_saved(form, diff):
    assert diff(CLEAN, SAVED_OTHERWISE[form], code=0)["frames"] == 3
    result = diff(CLEAN.replace("-81", "-80"), SAVED_OTHERWISE[form], code=1)
    assert (result["divergence"]["tick"], fields(result)) == (1, [("/x", -80, -81)])


@pytest.mark.parametrize("first, second, code, said", [
    ("0x1F 0x20", "1f 20", 0, ""),
    ("$1F $20", "31 32", 0, ""),
    ("001F 0020", "31 32", 0, ""),
    ("0x50 0x51", "50 51", 0, "read as hexadecimal"),
    ("0050 0051", "80 81", 0, "read as hexadecimal"),
    ("0050 0051", "50 51", 0, ""),
    ("0x10 0x10", "10 10", 1, "--hex B:x"),
    ("10 11", "16 17", 1, ""),
    ("a 0", "A 0", 1, ""),
    ("18446744073709551615 1", "18446744073709551614 1", 1, ""),
    ("0.10000000000000001 1", "0.1 1", 1, ""),
    ("FF 1A", "FE 1A", 1, ""),
    ("#FF0000 #00FF00", "#FF0000 #00FF01", 1, ""),
])
def test_radixes(first, second, code, said, diff):
    result = diff(*(table("x,y", [(cell, "up") for cell in cells.split()])
                    for cells in (first, second)), code=code)
    assert said in (notes if code else caveats)(result)


@pytest.mark.parametrize("second, message", [
    ("", "b.log: the log is empty"),
    ("0,left,1250,1.5\n", "b.log:1: expected a header"),
    (CLEAN.replace("1250", '"1,250"'), "b.log:2: /x: '1,250' is text"),
    (CLEAN.replace("-81", "(81)"), "b.log:3: /x: '(81)' is text"),
    (CLEAN.replace("left", "up") + "3,a,1,2,3\n", "b.log:5: the row has 5 cells"),
    (CLEAN + '3,"up\n4,a,1,2\n', "b.log:5: a quotation mark opens here"),
    ("x,x\n1,2\n", "both named 'x'"),
    ("p,q\n1,2\n", "no column in common"),
    ('{"x":1250}\n{"x":\n', "b.log:2"),
    ('[\n{"x":1}]', "found an array"),
])
def test_a_doubt_is_refused_by_its_place(second, message, diff):
    assert message in diff(CLEAN, second, code=2)["error"]


def test_a_column_on_one_side_is_never_silent(diff):
    wide, narrow = table("x,y", [(1, 2)]), table("x,z", [(1, "")]).replace(",z", "")
    assert "/y" in caveats(diff(narrow, wide, code=0))
    assert diff(wide, narrow, code=4)["verdict"] == "unverified"
    diff(wide, narrow, "--ignore", "/y", code=0)
    diff(wide, table("x,z", [(1, 3)]), "--rename", "z=y", code=1)
    diff(wide, wide, "--ignore", "/*", code=2)


@pytest.mark.parametrize("rows, other", [(5, 3), (3, 5), (3, 0)])
def test_a_log_that_ends_early_diverges(rows, other, diff):
    logs = [table("x,y", [(n, n) for n in range(count)]) for count in (rows, other)]
    result = diff(*logs, code=1)
    assert result["divergence"]["tick"] == min(rows, other)
    assert fields(result) == [("/@frames", rows, other)]
    assert "ends after" in caveats(diff(*logs, "--ignore", "/@frames", code=0 if other else 4))


def played(states=0, inputs=0):
    return [(n, (n + inputs) // 3 % 4, (n + states) ** 2, 5 * (n + states)) for n in range(40)]


@pytest.mark.parametrize("rows, said", [
    (played()[:7] + played()[8:], "b.log may have dropped 1 row from a.log:9"),
    (played()[:7] + played()[6:], "a.log may have dropped 1 row"),
    (played()[5:], "--frame-offset -5"),
    (played(states=1), "shift of one tick in /x, /y"),
    (played(inputs=-1), "shift of one tick in /input"),
    ([(n, i, x + (n > 6), y) for n, i, x, y in played()], None),
    ([(n, i + (n == 6), x, y) for n, i, x, y in played()], None),
])
def test_a_shift_is_named(rows, said, diff):
    found = notes(diff(*(table("frame,input,x,y", side) for side in (played(), rows)), code=1))
    assert said in found if said else "shift" not in found


def test_an_offset_and_a_tolerance_are_caveats(diff):
    first, second = (table("frame,input,x,y", played(n, n)) for n in (2, 0))
    assert "offset of 2" in caveats(diff(first, second, "--frame-offset", 2, code=0))
    diff(second, first, "--frame-offset", -2, code=0)
    diff(first, second, "--frame-offset", 1, code=1)
    diff(first, table("frame,input,x,y", played()[:-1]), "--frame-offset", 2, code=1)
    near = ("x,y\n0.2,1\n", "x,y\n0.3,1\n")
    assert "/x differ by 0.1" in caveats(diff(*near, "--tolerance", "/x=0.1", code=0))
    diff(*near, "--tolerance", "/x=0.099", code=1)
    diff(*near, "--tolerance", "/y=1", code=1)


def test_keep_going_lists_each_column(diff):
    rows = [(n, i, x + (n > 6), y + (n == 30)) for n, i, x, y in played()]
    result = diff(*(table("frame,input,x,y", side) for side in (played(), rows)), "--keep-going",
                  code=1)
    assert [(item["path"], item["tick"]) for item in result["field_divergences"]] == [
        ("/x", 7), ("/y", 30)]


def test_memory_does_not_grow_with_a_log(tmp_path):
    def peak_kilobytes(rows):
        log = tmp_path / "long.csv"
        log.write_text(table("frame,x", ((n, f"{n:020}") for n in range(rows))))
        done = subprocess.run(["/usr/bin/time", "-f", "%M", LOCKSTEP, "diff", log, "-"],
                              input=log.read_text(), text=True, capture_output=True)
        assert f"match ({rows:,} frames)" in done.stdout
        return int(done.stderr.split()[-1])
    assert peak_kilobytes(60_000) < 1.1 * peak_kilobytes(10_000)


def test_two_traces(hanoi_lines, tmp_path):
    def against(lines, *options, code):
        write_lines(tmp_path / "b.jsonl", lines)
        return lockstep_json("diff", tmp_path / "recorded", tmp_path / "b.jsonl", *options,
                             code=code)[0]

    def changed(index, **members):
        return hanoi_lines[:index] + [{**hanoi_lines[index], **members}] + hanoi_lines[index + 1:]

    assert against(hanoi_lines, code=0)["hashed_frames"] == 40
    assert fields(against(hanoi_lines[:-4], code=1)) == [("/@frames", 40, 38)]
    assert fields(against(changed(13, status="won"), code=1)) == [("/@status", "running", "won")]
    assert fields(against(changed(12, args={}), code=1))[0][0] == "/@command"
    assert against(changed(13, state_hash="0" * 64), code=1)["divergence"]["tick"] == 5
    pegs = [9, *hanoi_lines[13]["values"]["pegs"][1:]]
    result = against(changed(13, values={"pegs": pegs}), "--html", tmp_path / "p.html", code=1)
    assert fields(result) == [("/pegs/0", hanoi_lines[13]["values"]["pegs"][0], 9)]
    assert "/pegs/0" in (tmp_path / "p.html").read_text()
    hashes = [{key: line[key] for key in line if key != "values"} for line in hanoi_lines]
    against(hashes, code=0)
    write_lines(tmp_path / "states", [line["values"] for line in hanoi_lines[3::2]])
    lockstep("diff", tmp_path / "states", tmp_path / "recorded")


BUTTONS = ["a", "b", "select", "start", "up", "down", "left", "right"]


@pytest.fixture
def pong(tmp_path):
    """The buttons of each step of a game, and its states from the reset on."""
    held = [["left"]] * 4 + [["down", "left"]] * 3 + [[], ["up"]] * 5
    write_lines(tmp_path / "commands", [{"command": "press", "args": {"buttons": b}} for b in held])
    lockstep("record", "efp", "--commands", tmp_path / "commands", "-o", tmp_path / "true.jsonl")
    return held, [line["values"] for line in read_lines(tmp_path / "true.jsonl")[3::2]]


@pytest.mark.parametrize("timing", ["after", "before", "start"])
@pytest.mark.parametrize("spell", [
    lambda held: "+".join(held).upper(),
    lambda held: f"{sum(1 << BUTTONS.index(name) for name in held):04X}",
    lambda held: "".join(c if b in held else "." for b, c in zip(BUTTONS[::-1], "RLDUTSBA")),
])
def test_a_log_becomes_a_trace(timing, spell, pong, tmp_path):
    held, states = pong
    pairs = {"after": zip(held, states[1:]), "before": zip(held + [[]], states),
             "start": zip([[]] + held, states)}[timing]
    rows = [[n, spell(buttons), state["ball"]["x"], state["ball"]["vy"],
             int(state["paddle"]["touching"])] for n, (buttons, state) in enumerate(pairs)]
    for wrong, code in ((0, 0), (1, 1)):
        rows[-2][2] += wrong
        (tmp_path / "log.csv").write_text(table("frame,input,Ball X,vy,paddle.touching", rows))
        said = lockstep("record", "efp", "--log", "log.csv", "--buttons", ",".join(BUTTONS),
                        "-o", "t.jsonl", cwd=tmp_path).stderr
        [result] = lockstep_json("replay", tmp_path / "t.jsonl", code=code)
    assert "/ball/y" in said
    assert (result["divergence"]["tick"], fields(result)[0][0]) == (len(held) - 1, "/ball/x")


def test_a_log_needs_no_runtime(hanoi_lines, tmp_path):
    rows = [[*step["args"].values(), *reply["values"]["pegs"]]
            for step, reply in zip(hanoi_lines[4::2], hanoi_lines[5::2])]
    header = ",".join(["from", "to", *(f"pegs[{n}]" for n in range(len(rows[0]) - 2))])
    (tmp_path / "log.csv").write_text(table(header, rows))
    record = ["record", "--log", "log.csv", "--scenario", "4x5", "-o", "t.jsonl"]
    assert "--input" in lockstep(*record, cwd=tmp_path, code=2).stderr
    lockstep(*record, "--command", "move", "--input", "from", "--input", "to", cwd=tmp_path)
    [result] = lockstep_json("replay", tmp_path / "t.jsonl", "--runtime", "hanoi")
    assert result["hashed_frames"] == 40


def test_a_fraction_needs_a_scale(tmp_path):
    (tmp_path / "log").write_text(json.dumps({"input": ["a"], "x": 1.5}))
    record = ["record", "--log", "log", "-o", "t.jsonl"]
    assert "log:1: x is 1.5" in lockstep(*record, cwd=tmp_path, code=2).stderr
    lockstep(*record, "--scale", "x=256", cwd=tmp_path)
    step, reply = read_lines(tmp_path / "t.jsonl")[-2:]
    assert (step["args"], reply["values"]) == ({"buttons": ["a"]}, {"x": 384})


@pytest.mark.parametrize("shifted, said", [
    ("states", "actual side is one behind"),
    ("late", "one step earlier"),
    ("early", "one step later"),
])
def test_replay_names_a_shift_of_states_or_inputs(shifted, said, pong, tmp_path):
    lines = read_lines(tmp_path / "true.jsonl")
    steps, replies = lines[4::2], lines[3::2]
    if shifted == "states":
        moves, keys = zip(replies, replies[1:]), ("values", "state_hash")
    else:
        moves, keys = zip(steps, steps[1:] if shifted == "early" else steps[:1] + steps), ("args",)
    for target, members in [(one, {key: other[key] for key in keys}) for one, other in moves]:
        target.update(members)
    if shifted == "states":
        lines = lines[:10]
    assert said in lockstep("replay", write_lines(tmp_path / "t.jsonl", lines), code=1).stdout
