import json

from harness import lockstep, parse_lines, read_lines


def assert_save_restores(runtime, name):
    """NAME.save has the last reply of NAME.jsonl, and then the save that was taken there."""
    hello, _, reset = read_lines(f"{name}.jsonl")[:3]
    saved, save = read_lines(f"{name}.save")
    requests = hello, reset, {"op": "restore", "state": save["state"]}
    text = "".join(json.dumps(request) + "\n" for request in requests)
    restored = parse_lines(lockstep("serve", runtime, stdin=text).stdout)[-1]
    assert restored["ok"], restored
    for key in "tick", "values", "state_hash":
        assert restored[key] == saved[key]
