import pytest
from harness import lockstep, lockstep_json, read_lines
from warren_faults import ROUTE, build_warren, warren_commands

STUB = {"start": ["gdbserver", "--once", "--no-startup-with-shell", "-", "${program}"]}


@pytest.fixture
def watch(tmp_path):
    def run(*options, scheme="native", code=0):
        game = build_warren(tmp_path / "game", None, **STUB if scheme == "gdb" else {})
        arguments = ["watch", game.replace("native", scheme, 1), *options]
        if "--idle" not in options:
            arguments += ["--commands", warren_commands(tmp_path)]
        return lockstep_json(*arguments) if code == 0 else lockstep(*arguments, code=code).stderr
    return run


@pytest.mark.parametrize("scheme", ["native", "gdb"])
def test_a_static_is_found_by_its_values_and_changes(scheme, watch):
    """The fox sets out from column 3, and goes west on every second tick."""
    [row] = watch("--idle", 2, "--value", "3@0", "--change", "unchanged@0-1", "--change", "-1@1-2",
                  scheme=scheme)
    assert (row["name"], row["first"], row["last"]) == ("animals[1].at.x", 3, 2)
    assert row["where"].startswith("$base+0x")


def test_without_a_filter_all_that_changes_is_listed(watch):
    rows = {row.get("name"): row for row in watch("--idle", 4)}
    assert rows["fox_waits"]["changed"] == {"count": 4, "min": -1, "max": 1}
    assert "animals[0].at.x" not in rows
    assert [row["where"] for row in watch("--idle", 4, "--mapped")] == ["/animals/1/x"]


def test_a_pointer_path_to_a_heap_value_works_in_a_profile(watch, tmp_path):
    steps = len(ROUTE.split())
    rows = watch("--value", "0@0", "--value", 2, "--change", f"increased@{steps - 4}-{steps}",
                 "--paths")
    # The allocator's count of freed carrots does the same, and is reached from the C library.
    [path] = [row["paths"][0] for row in rows if row.get("paths", [""])[0].startswith("[$base")]
    values = {"found": {"address": path, "type": "<i4"}, "true": {"c": "(int)world->door.state"}}
    game = build_warren(tmp_path / "game", None, values=values)
    lockstep("record", game, "--commands", tmp_path / "route", "--seed", 7, "-o", tmp_path / "t")
    seen = {tuple(line["values"].values()) for line in read_lines(tmp_path / "t")[3::2]}
    assert seen == {(0, 0), (1, 1), (2, 2)}


@pytest.mark.parametrize("address, options, scheme", [
    ("/door", [], "native"), ("[world]+24", ["--page-protection"], "native"), ("/door", [], "gdb")])
def test_the_writers_of_an_address_are_listed(address, options, scheme, watch, tmp_path):
    rows = watch("--writers", address, *options, scheme=scheme)
    lines = (tmp_path / "game/warren.c").read_text().splitlines()
    assert {(row["function"], row["writes"], row["last_value"],
             lines[row["line"] - 1].split("door->state = ")[1]) for row in rows} == {
        ("work_door", 1, 1, "OPENING;"), ("work_door", 1, 2, "OPEN;")}


@pytest.mark.parametrize("options, message", [
    (["--value", "3@9"], "only 2 steps"),
    (["--change", "up"], "expected increased"),
    (["--type", "int"], "expected a type"),
    (["--writers", "nobody"], "nobody"),
    (["--writers", "/nothing"], "never in memory"),
])
def test_a_mistake_is_named(options, message, watch):
    assert message in watch("--idle", 2, *options, code=2)
