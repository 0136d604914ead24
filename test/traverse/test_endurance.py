"""One report and one set of witnesses, however the search is run, stopped or damaged."""

import json
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest
from harness import lockstep
from traverse.runs import command_line, on_ranks, outcome, traverse

# Half a million states with softlocks.
PEGS = ("pegs", "--scenario", "4x6", "--witnesses", "found")
SMALL = ("pegs", "--scenario", "4x4", "--work-dir", "work")


def run(folder, *arguments, code=1, **options):
    return lockstep("traverse", *arguments, "--json", cwd=folder, code=code, **options)


@pytest.fixture(scope="module", name="expected")
def one_thread(tmp_path_factory):
    folder = tmp_path_factory.mktemp("expected")
    return outcome(run(folder, *PEGS, "--threads", 1).stdout, folder)


@pytest.fixture(scope="module", name="tight_mebibytes")
def least_memory():
    """The refusal names a cap that would do."""
    message = lockstep("traverse", "pegs", "--memory", "1M", code=2).stderr
    return int(message.split()[-1].removesuffix("M"))


def test_eight_threads(tmp_path, expected):
    assert outcome(run(tmp_path, *PEGS, "--threads", 8).stdout, tmp_path) == expected


def test_three_ranks_resume_one_process_s_checkpoint_and_back(tmp_path, expected):
    run(tmp_path, *PEGS, "--work-dir", "work", "--max-depth", 3, code=4)
    on_ranks(3, *PEGS, "--work-dir", "work", "--max-depth", 5, cwd=tmp_path, code=4)
    shutil.copytree(tmp_path / "work", tmp_path / "copy")
    for result in (
        on_ranks(3, *PEGS, "--work-dir", "work", cwd=tmp_path, code=1),
        run(tmp_path, *PEGS, "--work-dir", "copy"),
    ):
        assert "resuming from depth 5" in result.stderr
        assert outcome(result.stdout, tmp_path) == expected


@pytest.mark.unsanitized
def test_a_tight_cap_holds_and_changes_nothing(tmp_path, expected, tight_mebibytes):
    command = command_line(*PEGS, "--memory", f"{tight_mebibytes}M", "--work-dir", "work")
    result = subprocess.run(
        ["time", "-f", "%M", *command], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert "going on from disk" in result.stderr
    assert int(result.stderr.split()[-1]) <= tight_mebibytes * 1024
    assert outcome(result.stdout, tmp_path) == expected


def test_killed_at_random_moments(tmp_path, expected, tight_mebibytes):
    seed = random.randrange(2**32)
    print("seed", seed)
    chance = random.Random(seed)
    arguments = (*PEGS, "--work-dir", "work", "--checkpoint-every", "1ms")
    for _ in range(8):
        cap = chance.choice(["1G", f"{tight_mebibytes}M"])
        command = command_line(*arguments, "--memory", cap)
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
            time.sleep(chance.uniform(0.02, 0.2))
            process.kill()
        assert process.returncode in (-signal.SIGKILL, 1)
    assert outcome(run(tmp_path, *arguments).stdout, tmp_path) == expected


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_checkpoint(tmp_path, number):
    arguments = ("hanoi", "--scenario", "4x16", "--threads", 1, "--work-dir", tmp_path)
    command = command_line(*arguments, "--progress-every", "1ms")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        process.send_signal(number)
        stopped = json.loads(process.communicate()[0])
    assert (process.returncode, stopped["incomplete_because"]) == (4, "interrupted")
    result = run(tmp_path, *arguments, "--max-depth", stopped["depth"], code=4)
    assert f"resuming from depth {stopped['depth']}" in result.stderr
    assert json.loads(result.stdout)["states"] == stopped["states"]


def test_a_full_disk_leaves_a_checkpoint_that_works(tmp_path, expected, tight_mebibytes):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    arguments = (*PEGS, "--work-dir", "work", "--memory", f"{tight_mebibytes}M")
    result = run(tmp_path, *arguments, preexec_fn=limit_files, code=2)
    assert "the disk is full" in result.stderr and result.stdout == ""
    result = run(tmp_path, *arguments)
    assert "resuming" in result.stderr and outcome(result.stdout, tmp_path) == expected


@pytest.fixture(name="saved")
def two_checkpoints(tmp_path):
    run(tmp_path, *SMALL, "--max-depth", 2, code=4)
    run(tmp_path, *SMALL, "--max-depth", 4, code=4)
    return tmp_path / "work/search-1-0"


def flip_last_byte(path):
    data = path.read_bytes()
    path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))


@pytest.mark.parametrize("damage", [flip_last_byte, lambda path: path.write_bytes(b"lockstep")])
def test_a_damaged_checkpoint_falls_back_to_the_one_before(tmp_path, saved, damage):
    damage(saved / "checkpoint")
    result = run(tmp_path, *SMALL)
    assert "falling back" in result.stderr and "resuming from depth 2" in result.stderr
    assert json.loads(result.stdout) == traverse("pegs", "--scenario", "4x4", code=1)


@pytest.mark.parametrize("damage", [flip_last_byte, lambda path: path.unlink()])
def test_damaged_states_are_refused(tmp_path, saved, damage):
    for path in saved.glob("states-*"):
        damage(path)
    assert "no sound checkpoint is left" in run(tmp_path, *SMALL, code=2).stderr


@pytest.mark.usefixtures("saved")
@pytest.mark.parametrize(
    "arguments, name",
    [
        (("pegs", "--scenario", "4x6", "--work-dir", "work"), "--scenario"),
        ((*SMALL, "--seed", 1), "--seed"),
        ((*SMALL, "--no-softlocks"), "--no-softlocks"),
    ],
)
def test_another_search_s_checkpoint_is_refused(tmp_path, arguments, name):
    assert f"made with another {name}" in run(tmp_path, *arguments, code=2).stderr


@pytest.mark.usefixtures("saved")
def test_another_build_s_checkpoint_is_refused(tmp_path):
    program, *arguments = command_line(*SMALL)
    with open(shutil.copy(program, tmp_path / "rebuilt"), "ab") as rebuilt:
        rebuilt.write(b"\0")
    command = [rebuilt.name, *arguments]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2 and "another model build" in result.stderr


def test_a_finished_search_keeps_only_its_result(tmp_path):
    first = run(tmp_path, *SMALL)
    assert [path.name for path in (tmp_path / "work/search-1-0").iterdir()] == ["checkpoint"]
    assert run(tmp_path, *SMALL).stdout == first.stdout


def test_a_work_dir_serves_one_traversal_at_a_time(tmp_path):
    arguments = ("hanoi", "--scenario", "4x16", "--threads", 1, "--work-dir", tmp_path)
    command = command_line(*arguments, "--progress-every", "1ms")
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        result = run(tmp_path, *arguments, "--max-depth", 1, code=None)
        process.kill()
    assert result.returncode == 2 and "another traversal is using" in result.stderr
