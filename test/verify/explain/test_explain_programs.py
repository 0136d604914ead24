import subprocess

import pytest
from harness import lockstep, lockstep_json
from warren_faults import VALUES, WARREN_FAULTS, WarrenFault, build_warren, warren_commands

FAULTS = {fault.name: fault for fault in WARREN_FAULTS}
X86 = ["-m32", "-idirafter", "/usr/include/x86_64-linux-gnu"]


@pytest.fixture
def explain(tmp_path):
    def run(fault, *options, flags=(), sound_flags=(), has_oracle=True, **keys):
        sound = build_warren(tmp_path / "sound", None, *sound_flags, **keys)
        lockstep("record", sound, "--commands", warren_commands(tmp_path), "-o", tmp_path / "t")
        port = build_warren(tmp_path / "port", fault, *flags, **keys)
        return lockstep_json("explain", tmp_path / "t", "--runtime", port, *options,
                             *["--oracle", sound] * has_oracle, code=1)[0]
    return run


def assert_accuses(result, fault, tmp_path):
    suspect = result["suspects"][0]
    assert suspect["function"] == fault.function, result
    assert suspect["file"] == str(tmp_path / "port/warren.c")
    assert any(fault.wrong in line["text"] for line in suspect["source"]), suspect


@pytest.mark.parametrize("name, path, is_earlier", [
    ("double-meal", "/animals/0/eaten", False),
    ("slow-door", "/world/door/timer", True),
    ("narrow-warren", None, False),
    ("fox-sets-out-east", "/animals/1/heading", True),
    ("bump-delays-fox", "/fox_waits", False),
    ("meal-turns-fox", "/animals/1/heading", True),
])
def test_the_faulty_line_is_the_first_suspect(name, path, is_earlier, explain, tmp_path):
    result = explain(FAULTS[name], flags=["-DREORDERED"])
    assert_accuses(result, FAULTS[name], tmp_path)
    assert path in (None, result["origin"]["path"])
    assert not is_earlier or result["origin"]["tick"] < result["divergence"]["tick"]


@pytest.mark.parametrize("options, flags", [(["--page-protection"], []), ([], ["-O2"]), ([], X86)])
def test_other_builds_and_ways_of_watching_see_the_same_write(options, flags, explain, tmp_path):
    result = explain(FAULTS["slow-door"], *options, flags=flags, sound_flags=flags)
    assert_accuses(result, FAULTS["slow-door"], tmp_path)
    assert [(write["side"], write["old"], write["new"]) for write in result["writes"]] == [
        ("expected", 0, 3), ("actual", 0, 4)]
    stack = [frame["function"] for frame in result["writes"][1]["stack"]]
    assert stack == ["work_door", "update_world", "main"]


def test_an_earlier_difference_without_effect_is_not_the_origin(explain):
    fault = WarrenFault("", "work_door", "door->timer = 3;\n  }",
                        "door->timer = 4;\n  }\n  world->name[0] = 'B';")
    assert explain(fault)["origin"]["path"] == "/world/door/timer"


def test_an_object_is_followed_while_its_index_changes(tmp_path):
    """The last carrot's weight goes wrong at once, and shows after the one before it is eaten."""
    def game(name, change):
        fault = WarrenFault("", "", "WHOLE void work_door(struct door* door) {", f"""
            WHOLE void water(void) {{
              static int ticks;
              struct carrot* last = world->carrots;
              while (last && last->next) last = last->next;
              if (++ticks == 2) {{ last->weight = {change}; world->carrots->at.x = 9; }}
              if (ticks == 3) world->carrots = world->carrots->next;
              if (ticks == 4) last->at.y = last->weight;
            }}
            WHOLE void work_door(struct door* door) {{ water();""")
        return build_warren(tmp_path / name, fault)

    sound = game("sound", 5)
    lockstep("record", sound, "--commands", warren_commands(tmp_path), "-o", tmp_path / "t")
    [result] = lockstep_json("explain", tmp_path / "t", "--runtime", game("port", 6),
                             "--oracle", sound, code=1)
    assert result["divergence"]["fields"][0]["path"] == "/carrots/0/y"
    assert (result["origin"]["tick"], result["origin"]["path"]) == (2, "/carrots/1/weight")


@pytest.mark.parametrize("has_oracle", [True, False])
def test_an_extra_random_draw_accuses_its_caller(has_oracle, explain, tmp_path):
    fault = WarrenFault("", "eat", "free(carrot);", "free(carrot); roll(6);")
    result = explain(fault, has_oracle=has_oracle, hooks=[{"at": "roll", "emit": {"type": "roll"}}])
    assert_accuses(result, fault, tmp_path)
    assert "only the actual side has the event" in " ".join(result["findings"])


def test_an_object_that_stays_accuses_what_should_remove_it(explain):
    fault = WarrenFault("", "eat", "*link = carrot->next;\n    free(carrot);", "")
    result = explain(fault)
    assert [field["absent"] for field in result["divergence"]["fields"]] == ["expected"]
    assert result["suspects"][0]["function"] == "eat"


def test_a_stripped_original_gives_module_and_offset(tmp_path):
    def symbol(name):
        listed = subprocess.check_output(["nm", tmp_path / "sound/warren"], text=True).splitlines()
        return next(f"$base+0x{line.split()[0]}" for line in listed if line.endswith(f" {name}"))

    build_warren(tmp_path / "sound", None)
    ways = {"STAY": 0, "LEFT": 1, "RIGHT": 2, "UP": 3, "DOWN": 4}
    sound = build_warren(
        tmp_path / "sound", None, tick=symbol("update_world"),
        commands={"hop": {"args": {"direction": {
            "address": symbol("input"), "type": "<i4", "choices": ways}}}},
        values={"y": {"address": symbol("animals") + "+4", "type": "<i4"}})
    subprocess.run(["strip", tmp_path / "sound/warren"], check=True)
    port = build_warren(tmp_path / "port", FAULTS["short-hop"], values={"y": {"c": "rabbit->at.y"}})
    lockstep("record", sound, "--commands", warren_commands(tmp_path), "-o", tmp_path / "t")
    [result] = lockstep_json("explain", tmp_path / "t", "--runtime", port, "--oracle", sound,
                             code=1)
    assert_accuses(result, FAULTS["short-hop"], tmp_path)
    frame = result["writes"][0]["stack"][0]
    assert frame["function"] == f"warren+{frame['offset']:#x}" and frame["line"] is None


def test_without_an_oracle_a_missing_write_accuses_earlier_writers(explain):
    result = explain(FAULTS["slow-door"], has_oracle=False, values={"door": VALUES["door"]})
    assert (result["writes"], result["suspects"][0]["function"]) == ([], "work_door")
