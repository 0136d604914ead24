"""clicks.c in Python. With `described` it has no `legal`, but a sample in its description."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "sdk/python"))
from lockstep_runtime import Game, Runtime  # noqa: E402


class Clicks(Game):
    name = "clicks"
    commands = {"wait": {}, "click": {"at": int}}
    scenario_files = ["*.start"]

    def reset(self, seed):
        return {"at": 0 if self.scenario == "default" else int(Path(self.scenario).read_text())}

    def legal(self, state):
        return [("wait", {})]

    def sample(self, state, seed):
        return [("wait", {}), ("click", {"at": seed % 1_000_000})]

    def accepts(self, state, command, args):
        return args.get("at", 0) < 1_000_000

    def step(self, state, command, args, events):
        state.update({"at": 0} if "faulty" in sys.argv and args.get("at") == 7 else args)


runtime = Runtime(Clicks)
for line in sys.stdin:
    reply = json.loads(runtime.answer(line))
    if "described" in sys.argv:
        if "capabilities" in reply:
            reply["capabilities"] = sorted(set(reply["capabilities"]) - {"legal", "sample"})
        reply["sample_commands"] = [{"command": "click", "args": {"at": at}}
                                    for at in (5, 7, 2_000_000)]
    print(json.dumps(reply), flush=True)
