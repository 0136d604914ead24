"""The boot sector in profiles/pc under QEMU, against its rules written again in Python."""

import json
import random
import shutil
import socket
import subprocess
import time

import pytest

from harness import ROOT, lockstep_json


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    folder = shutil.copytree(ROOT / "profiles", tmp_path_factory.mktemp("pc") / "profiles")
    subprocess.run([folder / "pc/build.sh"], check=True)
    return folder


def lander(seed, presses):
    craft = {"x": 0, "height": 4000, "vx": 0, "vy": 0, "fuel": 200}
    trail = [0] * 4
    for ticks, press in enumerate(presses, 1):
        seed = (seed * 1103515245 + 12345) % 2**32
        burns = "thrust" in press["buttons"] and craft["fuel"] > 0
        craft["fuel"] -= burns
        craft["vx"] += ("right" in press["buttons"]) - ("left" in press["buttons"])
        craft["vy"] += 2 * burns - 1
        craft["x"] += craft["vx"] + press["wind"] + (seed >> 31)
        trail = [craft["height"], *trail[:3]]
        craft["height"] += craft["vy"]
        yield {"craft": dict(craft), "random": seed, "result": 0, "ticks": ticks, "trail": trail}


def some_presses(count):
    dice = random.Random(1)
    keys = ("left", "right", "thrust")
    return [
        {"buttons": [key for key in keys if dice.random() < 0.5], "wind": dice.randint(-1, 1)}
        for _ in range(count)
    ]


@pytest.mark.parametrize("mode", ["real", "protected"])
def test_the_program_follows_its_rules(play, profiles, mode):
    presses = some_presses(100)
    commands = [("press", press) for press in presses]
    replies = play(profiles / f"pc-{mode}-mode.json", commands, "--seed", 731)
    assert [reply["values"] for reply in replies[1:]] == list(lander(731, presses))


def test_a_hold_ends_with_the_game(play, profiles):
    _, fall, after = play(profiles / "pc-real-mode.json", [("press", {"ticks": 500})] * 2)
    # Falling from rest covers 1 + 2 + ... + n, which first reaches 4,000 at n = 89.
    assert (fall["tick"], fall["status"], fall["legal"]) == (89, "lost", [])
    assert after["error"] == "illegal_command"


def test_check_passes_and_finds_an_input_at_a_wrong_address(profiles):
    body = json.loads((profiles / "pc-real-mode.json").read_text())
    body["commands"]["press"]["args"]["wind"]["register"] = "esi"
    body["whole_state"] = False
    (profiles / "wrong.json").write_text(json.dumps(body))
    [report] = lockstep_json("check", f"gdb:{profiles}/wrong.json", "--steps", 60, code=1)
    results = {result["name"]: result for result in report["checks"]}
    assert results["repeatable"]["outcome"] == "passed"
    assert "'press wind'" in results["inputs"]["detail"]
    assert "buttons" not in results["inputs"]["detail"]


def test_a_register_is_written_by_itself_where_the_whole_set_cannot_be(play, profiles):
    body = json.loads((profiles / "pc-real-mode.json").read_text())
    stub = ["python3", "-S", str(ROOT / "test/oracle/target/faulty_stub.py"), "no-G"]
    body.update(start=[*stub, *body["start"][:-1], "stdio"], connect="stdio")
    (profiles / "one-by-one.json").write_text(json.dumps(body))
    presses = some_presses(5)
    replies = play(profiles / "one-by-one.json", [("press", press) for press in presses])
    assert [reply["values"] for reply in replies[1:]] == list(lander(0, presses))


def await_listener(port):
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)


def test_a_running_emulator_is_reached_over_tcp_and_reset(play, profiles, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    body = json.loads((profiles / "pc-real-mode.json").read_text())
    command = [word for word in body.pop("start")[:-1] if word != "-no-reboot"]
    del body["files"]
    body["connect"] = f"tcp:127.0.0.1:{port}"
    body["setup"].insert(0, {"monitor": "system_reset"})
    body["breakpoints"] = {"hardware": True}
    (profiles / "reached.json").write_text(json.dumps(body))
    shutil.copy(profiles / "pc/real-mode.img", tmp_path / "disk.img")
    presses = some_presses(5)
    with subprocess.Popen([*command, body["connect"]], cwd=tmp_path) as qemu:
        try:
            await_listener(port)
            for seed in (1, 2):
                commands = [("press", press) for press in presses]
                replies = play(profiles / "reached.json", commands, "--seed", seed)
                assert [reply["values"] for reply in replies[1:]] == list(lander(seed, presses))
        finally:
            qemu.kill()
