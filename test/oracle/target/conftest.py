import pytest

from harness import lockstep, read_lines, write_lines


@pytest.fixture
def scheme():
    """A test file may put its own in place of this."""
    return "gdb"


@pytest.fixture
def play(tmp_path, scheme):
    """Records (name, args) commands on a profile, and gives the replies from the reset on."""

    def record(profile, commands, *options, **keywords):
        lines = [{"command": name, "args": args} for name, args in commands]
        listed = write_lines(tmp_path / "commands.jsonl", lines)
        trace = tmp_path / "trace.jsonl"
        result = lockstep(
            "record", f"{scheme}:{profile}", "--commands", listed, "-o", trace, *options,
            **keywords
        )
        return read_lines(trace)[3::2] if result.returncode == 0 else result.stderr

    return record
