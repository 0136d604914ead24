import sys

from harness import ROOT, counter, lockstep, lockstep_json, record_counter


def test_a_model_gives_every_rate():
    [rates] = lockstep_json("bench", "hanoi", "--scenario", "4x6", "--time", "50ms")
    assert rates["state_bytes"] == len('{"pegs":[]}') + len(",".join("0" * 16))
    assert min(rates[f"{name}_per_second"] for name in ("steps", "hashes", "states")) > 0
    assert rates["frames_per_second"] is None


def test_commands_of_many_ticks_count_as_one_step():
    twin = f"exec:{sys.executable} {ROOT}/games/tactics/twin.py"
    for runtime in ("tactics", twin):
        [rates] = lockstep_json("bench", runtime, "--time", "200ms")
        assert rates["ticks_per_second"] > rates["steps_per_second"] > 0


def test_a_bare_runtime_is_measured_on_a_trace(tmp_path):
    record_counter(tmp_path / "t.jsonl")
    arguments = ["--trace", tmp_path / "t.jsonl", "--time", "100ms"]
    [rates] = lockstep_json("bench", counter("no-values"), *arguments)
    assert rates["steps_per_second"] > 0 and rates["frames_per_second"] > 0
    assert rates["hashes_per_second"] is None and rates["states_per_second"] is None
    refused = lockstep("bench", counter("wrong-from=2"), *arguments, code=2)
    assert "diverges at tick 2" in refused.stderr
