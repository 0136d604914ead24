"""Makes a Python game a Lockstep runtime: subclass Game, then call serve(YourGame).

It speaks protocol 1 on stdin and stdout, for `exec:python3 your_game.py`. It needs Python 3.9 and
nothing else, so copy it beside your game. It is part of Lockstep, under the MIT licence.
"""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import fnmatch
import itertools
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

PROTOCOL = 1
RUNNING, WON, LOST = "running", "won", "lost"

Object = dict[str, Any]


class Refusal(Exception):
    """Refuses a request. `code` is one of the protocol's, such as "unknown_scenario"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Game:
    """One scenario's rules. Whatever changes during play belongs in the state, not in this object.

    A state is any object that copy.deepcopy can copy. Supply `name`, `commands`, reset, legal and
    step; the rest is optional.
    """

    name: ClassVar[str]
    engine: ClassVar[str] = "python"
    build: ClassVar[str] = "1"
    scenarios: ClassVar[Sequence[str]] = ("default",)
    #: Patterns, such as "*.lvl", for the files that may be scenarios too; True is "*.json".
    #: __init__ gets the path, and reads it.
    scenario_files: ClassVar[bool | Sequence[str]] = False
    #: For each command, what each argument is: a type, a range or tuple of its choices, or, if it
    #: may be left out, its default value.
    commands: ClassVar[Mapping[str, Mapping[str, Any]]]

    # JSON Pointers into the values, with * for any index or key.
    hidden: ClassVar[Sequence[str]] = ()  #: Saved, but left out of the values.
    unkeyed: ClassVar[Sequence[str]] = ()  #: Compared, but with no effect on the future.
    volatile: ClassVar[Sequence[str]] = ()  #: Never compared.

    # __init__ may replace these for its scenario.
    content: Sequence[str] = ()
    objectives: Sequence[str] = ()
    stages: Sequence[tuple[str, str]] = ()  #: Each stage's name, and its goal among the content.
    invariants: Sequence[str] = ()
    picture: Object | None = None
    has_goal: bool | None = None  #: By default, whether the game has its own status method.

    def __init__(self, scenario: str) -> None:
        """May raise Refusal("unknown_scenario", why)."""
        self.scenario = scenario

    def reset(self, seed: int) -> Any:
        """Returns the first state."""
        raise NotImplementedError

    def legal(self, state: Any) -> Iterable[tuple[str, Object]]:
        """Every command allowed in a running state, with its arguments, in a stable order."""
        raise NotImplementedError

    def sample(self, state: Any, seed: int) -> Iterable[tuple[str, Object]]:
        """For a game with too many commands to list: some allowed ones, chosen by the seed.

        `legal` then lists only some, and `accepts` must be replaced.
        """
        return self.legal(state)

    def step(self, state: Any, command: str, args: Object, events: list[Object]) -> int | None:
        """Runs an accepted command in place. Returns the ticks that it took; None means one.

        Each event that it appends is an object with a "type".
        """
        raise NotImplementedError

    def accepts(self, state: Any, command: str, args: Object) -> bool:
        """Replace this, and legal_commands, where listing every command is slow."""
        return any(
            name == command and {**_defaults(self.commands[name]), **listed} == args
            for name, listed in self.legal(state)
        )

    def legal_commands(self, state: Any) -> Iterable[str]:
        sampled = self.sample(state, 0) if _offers_sample(type(self)) else ()
        return (name for name, _ in itertools.chain(self.legal(state), sampled))

    def values(self, state: Any) -> Object:
        """What is compared with the other runtime. By default the state, a dict or a dataclass."""
        return state if isinstance(state, dict) else dataclasses.asdict(state)

    def status(self, state: Any) -> str:
        return RUNNING

    def scene(self, state: Any) -> str | None:
        return None

    def reached(self, state: Any) -> Iterable[str]:
        """The content that this state has reached."""
        return ()

    def broken(self, state: Any) -> Iterable[str]:
        """The invariants that this state breaks."""
        return ()

    def pack(self, state: Any) -> Any:
        """The whole state as JSON values. With pack and unpack, a save outlives the process."""
        raise NotImplementedError

    def unpack(self, packed: Any) -> Any:
        """May raise KeyError, TypeError or ValueError if no state packs to this."""
        raise NotImplementedError


class Runtime:
    """Answers the protocol's requests for one game."""

    def __init__(self, rules: type[Game]) -> None:
        self._rules = rules
        self._portable = rules.pack is not Game.pack
        self._game: Game | None = None
        self._scenario = ""
        self._state: Any = None
        self._tick = 0
        self._sequence = 0
        self._saves: dict[str, tuple[str, int, Any]] = {}
        self._save_numbers = itertools.count(1)
        self._handlers: dict[str, Callable[[Object], Object]] = {
            "hello": self._hello,
            "reset": self._reset,
            "step": self._step,
            "snapshot": lambda _: self._snapshot(),
            "legal": self._legal,
            "save": self._save,
            "restore": self._restore,
            "drop": self._drop,
            "describe": self._describe,
        }

    def answer(self, line: str | bytes) -> str:
        """The reply to one request. A fault in the game's own code is raised, not answered."""
        try:
            request = _parse(line, "the request")
            op = _member(request, "op", str)
            if op not in self._handlers:
                raise Refusal("unsupported", f"there is no request {_json(op)}")
            return _json({"ok": True, **self._handlers[op](request)})
        except Refusal as refusal:
            return _json({"ok": False, "error": refusal.code, "message": str(refusal)})

    def _loaded(self) -> Game:
        if self._game is None:
            raise Refusal("bad_request", "reset must come first")
        return self._game

    def _hello(self, request: Object) -> Object:
        if _member(request, "protocol", int, PROTOCOL) != PROTOCOL:
            raise Refusal("unsupported", f"this runtime speaks protocol {PROTOCOL}")
        rules = self._rules
        capabilities = [op for op in self._handlers if op != "hello"]
        capabilities += ["sample"] * _offers_sample(rules)
        reply: Object = {
            "engine": rules.engine,
            "build": rules.build,
            "game": rules.name,
            "capabilities": capabilities + ["portable_save"] * self._portable,
            "scenarios": list(rules.scenarios),
            "scenario_files": _file_patterns(rules),
            "volatile": list(rules.volatile),
            "unkeyed": list(rules.unkeyed),
            "content": list(rules.content),
            "stages": _stage_objects(rules.stages),
            "whole_steps": True,
        }
        if rules.hidden:
            reply["whole_state"] = False
        return {key: value for key, value in reply.items() if value != []}

    def _reset(self, request: Object) -> Object:
        rules = self._rules
        scenario = _member(request, "scenario", str, next(iter(rules.scenarios), None))
        seed = _member(request, "seed", int, 0)
        if not 0 <= seed < 1 << 64:
            raise Refusal("bad_request", '"seed" must fit in 64 unsigned bits')
        patterns = ["*.json"] if rules.scenario_files is True else _file_patterns(rules)
        name = scenario.rpartition("/")[2].lower()
        is_file = any(fnmatch.fnmatchcase(name, pattern.lower()) for pattern in patterns)
        if not is_file and scenario not in rules.scenarios:
            known = ", ".join(rules.scenarios)
            raise Refusal("unknown_scenario", f"no scenario {_json(scenario)}; there are: {known}")
        game = rules(scenario)
        state = game.reset(seed)
        self._game, self._scenario = game, scenario
        return self._enter(state, 0)

    def _enter(self, state: Any, tick: int) -> Object:
        self._state, self._tick, self._sequence = state, tick, 0
        return self._snapshot()

    def _step(self, request: Object) -> Object:
        game = self._loaded()
        self._sequence += 1
        for key, expected in (("sequence", self._sequence), ("tick", self._tick)):
            if _member(request, key, int) != expected:
                raise Refusal("bad_request", f"expected {key} {expected}, found {request[key]}")
        command = _member(request, "command", str)
        if command not in game.commands:
            raise Refusal("illegal_command", f"there is no command {_json(command)}")
        args = _arguments(game.commands[command], _member(request, "args", dict, {}))
        if game.status(self._state) != RUNNING or not game.accepts(self._state, command, args):
            raise Refusal("illegal_command", f"{command} {_json(args)} is not legal now")
        events: list[Object] = []
        try:
            ticks = game.step(self._state, command, args, events)
        except Refusal as late:
            raise RuntimeError("step may have changed the state: refuse in accepts") from late
        self._tick += 1 if ticks is None else ticks
        return {**self._snapshot(), "events": events}

    def _snapshot(self) -> Object:
        game, state = self._loaded(), self._state
        values = game.values(state)
        for pointer in game.hidden:
            values = _without(values, _tokens(pointer))
        status = game.status(state)
        legal = sorted(set(game.legal_commands(state))) if status == RUNNING else []
        reply = {"tick": self._tick, "values": values, "status": status, "legal": legal}
        if game.content:
            reply["reached"] = sorted(set(game.reached(state)))
        if broken := sorted(set(game.broken(state))):
            reply["broken"] = broken
        if (scene := game.scene(state)) is not None:
            reply["scene"] = scene
        return reply

    def _legal(self, request: Object) -> Object:
        game, state = self._loaded(), self._state
        if game.status(state) != RUNNING:
            return {"commands": []}
        if "seed" in request:
            listed = game.sample(state, _member(request, "seed", int))
        else:
            listed = game.legal(state)
        return {"commands": [{"command": name, "args": args} for name, args in listed]}

    def _describe(self, _: Object) -> Object:
        game = self._loaded()
        has_status = self._rules.status is not Game.status
        return {
            "content": list(game.content),
            "objectives": list(game.objectives),
            "stages": _stage_objects(game.stages),
            "invariants": list(game.invariants),
            "has_goal": has_status if game.has_goal is None else game.has_goal,
            "sample_commands": [
                {"command": name, "args": args}
                for name, declared in game.commands.items() for args in _samples(declared)
            ],
            **({"picture": game.picture} if game.picture else {}),
        }

    def _save(self, _: Object) -> Object:
        game = self._loaded()
        if self._portable:
            packed = game.pack(self._state)
            return {"state": _json({"scenario": self._scenario, "tick": self._tick, "is": packed})}
        name = str(next(self._save_numbers))
        self._saves[name] = (self._scenario, self._tick, copy.deepcopy(self._state))
        return {"state": name}

    def _restore(self, request: Object) -> Object:
        game, text = self._loaded(), _member(request, "state", str)
        if not self._portable:
            scenario, tick, state = self._saved(text)
            self._require_scenario(scenario)
            return self._enter(copy.deepcopy(state), tick)
        save = _parse(text, '"state"')
        self._require_scenario(_member(save, "scenario", str))
        try:
            state = game.unpack(save["is"])
        except (KeyError, TypeError, ValueError) as error:
            raise Refusal("bad_request", f'"state" is not a save of this game: {error}') from error
        return self._enter(state, _member(save, "tick", int))

    def _drop(self, request: Object) -> Object:
        name = _member(request, "state", str)
        if not self._portable:
            self._saved(name)
            del self._saves[name]
        return {}

    def _saved(self, name: str) -> tuple[str, int, Any]:
        if name not in self._saves:
            raise Refusal("bad_request", f"there is no saved state {_json(name)}")
        return self._saves[name]

    def _require_scenario(self, scenario: str) -> None:
        if scenario != self._scenario:
            raise Refusal("bad_request", f"the state belongs to scenario {_json(scenario)}")


def serve(rules: type[Game]) -> None:
    """Answers requests until the input ends. Meanwhile the game's own prints go to stderr."""
    runtime, replies = Runtime(rules), sys.stdout.buffer
    with contextlib.redirect_stdout(sys.stderr):
        for line in sys.stdin.buffer:
            if line.strip():
                replies.write(runtime.answer(line).encode() + b"\n")
                replies.flush()


_json = json.JSONEncoder(separators=(",", ":")).encode

_TYPE_NAMES = {
    int: "an integer", bool: "true or false", str: "a string", list: "an array", dict: "an object",
}


def _parse(text: str | bytes, subject: str) -> Object:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal("bad_request", f"{subject} is not JSON: {error}") from error
    if not isinstance(parsed, dict):
        raise Refusal("bad_request", f"{subject} must be a JSON object")
    return parsed


def _member(source: Object, key: str, kind: type, default: Any = None) -> Any:
    value = source.get(key, default)
    if type(value) is not kind:  # Not isinstance, to which True is an integer.
        raise Refusal("bad_request", f'"{key}" must be {_TYPE_NAMES[kind]}')
    return value


def _offers_sample(rules: type[Game]) -> bool:
    return rules.sample is not Game.sample


def _file_patterns(rules: type[Game]) -> list[str]:
    return [] if isinstance(rules.scenario_files, bool) else list(rules.scenario_files)


def _defaults(declared: Mapping[str, Any]) -> Object:
    required = (type, range, tuple)
    return {key: spec for key, spec in declared.items() if not isinstance(spec, required)}


def _samples(declared: Mapping[str, Any]) -> list[Object]:
    """Some arguments that fit the declaration; none if it gives only the type of one."""
    if any(isinstance(spec, type) for spec in declared.values()):
        return []
    choices = [
        spec[::len(spec) // 16 + 1] if isinstance(spec, (range, tuple)) else [spec]
        for spec in declared.values()
    ]
    forms = itertools.islice(itertools.product(*choices), 256)
    return [dict(zip(declared, form)) for form in forms]


def _argument(given: Object, key: str, spec: Any) -> Any:
    if isinstance(spec, type):
        return _member(given, key, spec)
    if not isinstance(spec, (range, tuple)):
        return _member(given, key, type(spec), copy.deepcopy(spec))
    if _member(given, key, type(spec[0])) not in spec:
        raise Refusal("bad_request", f'"{key}" must be in {spec}, not {_json(given[key])}')
    return given[key]


def _arguments(declared: Mapping[str, Any], given: Object) -> Object:
    for key in given:
        if key not in declared:
            raise Refusal("bad_request", f"the command has no argument {_json(key)}")
    return {key: _argument(given, key, spec) for key, spec in declared.items()}


def _stage_objects(stages: Sequence[tuple[str, str]]) -> list[Object]:
    return [{"name": name, "goal": goal} for name, goal in stages]


def _tokens(pointer: str) -> list[str]:
    if not pointer.startswith("/"):
        raise ValueError(f"{pointer!r} is not a JSON Pointer: write {'/' + pointer!r}")
    return [token.replace("~1", "/").replace("~0", "~") for token in pointer.split("/")[1:]]


def _without(value: Any, path: list[str]) -> Any:
    """A copy that lacks what the path names."""
    if not isinstance(value, (dict, list, tuple)):
        return value
    kept = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if path[0] not in ("*", str(key)):
            kept[key] = item
        elif len(path) > 1:
            kept[key] = _without(item, path[1:])
    return kept if isinstance(value, dict) else list(kept.values())
