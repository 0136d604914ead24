"""The efp model against the real game: Debian's ROMs on the Nestopia core."""

import hashlib
import json
from pathlib import Path

import pytest

from harness import ROOT, lockstep, lockstep_json, parse_lines, read_lines, write_lines

PROFILE = ROOT / "games/efp/nestopia.json"
EMULATOR = f"libretro:{PROFILE}"
ROM = Path("/usr/share/nes/efp.nes")
REVERSED_ROM = Path("/usr/share/nes/efpbw.nes")
TRACES = ROOT / "traces/efp"
RACE = ROOT / "test/games/efp/race.commands"


def snapshots(trace):
    return [line["values"] for line in read_lines(trace) if "values" in line]


def extracted(*arguments):
    return json.loads(lockstep("extract", "efp", *arguments).stdout)


def press(*buttons, ticks=1):
    return {"command": "press", "args": {"buttons": list(buttons), "ticks": ticks}}


def test_the_stored_traces_replay_on_the_model():
    reports = lockstep_json("replay", TRACES)
    assert len(reports) >= 4
    assert all(r["verdict"] == "match" and r["hashed_frames"] == r["frames"] for r in reports)


@pytest.mark.parametrize("commands", sorted(TRACES.glob("*.commands")), ids=lambda path: path.stem)
def test_the_emulator_records_the_same_steps_again(commands, tmp_path):
    fresh = tmp_path / "fresh.jsonl"
    lockstep("record", EMULATOR, "--commands", commands, "-o", fresh)
    stored = commands.with_suffix(".jsonl")
    assert fresh.read_bytes().splitlines()[2:] == stored.read_bytes().splitlines()[2:]
    # The hello names the core by its hash, which differs from one build of it to the next.
    cores = [read_lines(path)[1]["provenance"]["core"] for path in (fresh, stored)]
    assert cores[0] != cores[1] or fresh.read_bytes() == stored.read_bytes()


def test_a_trace_from_the_model_replays_on_the_emulator_with_the_reversed_rom(tmp_path):
    trace = tmp_path / "model.jsonl"
    lockstep("record", "efp", "--media", REVERSED_ROM, "--random", 300, "-o", trace)
    lockstep("replay", trace, "--runtime", EMULATOR, "--media", REVERSED_ROM)
    lockstep("replay", trace, "--runtime", "efp", "--media", ROM, code=1)


def test_opposite_directions_do_nothing_at_the_speed_limit(tmp_path):
    commands = [press("right", "start", ticks=40), press("left", "right"), press("select", "start"),
                press("right", "start"), press("left", "right", "up", "down")]
    trace = tmp_path / "run.jsonl"
    lockstep("record", EMULATOR, "--commands", write_lines(tmp_path / "c", commands), "-o", trace)
    lockstep("replay", trace, "--runtime", "efp")


def test_every_level_has_the_walls_that_are_in_the_emulators_ram(tmp_path):
    profile = json.loads(PROFILE.read_text())
    profile["values"]["walls"] = {"address": "0x200", "type": "|u1", "count": 256}
    (tmp_path / "walls.json").write_text(json.dumps(profile))
    trace = tmp_path / "walls.jsonl"
    # Short holds, so that no level is passed between two snapshots.
    commands = [press(*line["args"]["buttons"], ticks=min(20, line["args"].get("ticks", 1) - done))
                for line in read_lines(TRACES / "second-lap.commands")
                for done in range(0, line["args"].get("ticks", 1), 20)]
    lockstep("record", f"libretro:{tmp_path}/walls.json", "-o", trace,
             "--commands", write_lines(tmp_path / "commands", commands))
    levels = extracted()["data"]["levels"]
    states = snapshots(trace)
    assert {state["level"] for state in states} == set(range(1, 14))
    assert states[-1]["lap"] == 2
    for state in states:
        in_ram = "".join({0: ".", 1: "#", 3: "R"}[cell] for cell in state["walls"])
        assert in_ram == "".join(levels[state["level"] - 1]["walls"])


def test_the_original_may_escape_on_the_tick_of_a_death(tmp_path):
    trace = tmp_path / "race.jsonl"
    lockstep("record", EMULATOR, "--commands", RACE, "-o", trace)
    [report] = lockstep_json("replay", trace, code=1)
    assert report["divergence"]["command_sequence"] == len(read_lines(RACE))
    other = tmp_path / "other.jsonl"
    lockstep("record", "efp", "--scenario", "power-on~escape-wins", "--commands", RACE, "-o", other)
    assert snapshots(other) == snapshots(trace)


def test_the_model_and_the_profile_declare_the_same_campaign():
    def ask(runtime):
        requests = [{"op": "hello", "protocol": 1}, {"op": "reset", "scenario": "power-on"},
                    {"op": "legal"}]
        text = "".join(json.dumps(request) + "\n" for request in requests)
        return parse_lines(lockstep("serve", runtime, stdin=text).stdout)

    model, emulator = ask("efp"), ask(EMULATOR)
    assert len(model[0]["stages"]) == 39
    assert model[0]["stages"] == emulator[0]["stages"]
    assert model[1] == emulator[1]
    assert len({frozenset(c["args"]["buttons"]) for c in model[2]["commands"]}) == 256


def test_the_import_cites_its_source_and_reads_each_roms_thrust():
    normal, reversed_ = extracted("--media", ROM), extracted("--media", REVERSED_ROM)
    assert normal["sources"][0]["sha256"] == hashlib.sha256(ROM.read_bytes()).hexdigest()
    # The manual: 13 levels, and only the controls differ.
    assert len(normal["data"]["levels"]) == 13
    assert reversed_["data"] == {**normal["data"], "thrust": normal["data"]["thrust"][::-1]}


def test_another_file_is_refused(tmp_path):
    (tmp_path / "other.nes").write_bytes(ROM.read_bytes()[:-1])
    assert "other.nes" in lockstep("extract", "efp", "--media", tmp_path / "other.nes",
                                   code=2).stderr
