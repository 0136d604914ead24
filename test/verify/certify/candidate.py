"""A tiny project with a package, a plan and, once run, a manifest."""

import hashlib
import io
import sys
import tarfile
from pathlib import Path

import yaml
from harness import lockstep

GAME = Path(__file__).with_name("counter_game.py")
SUCCEEDS = {"command": ["test", "-d", "{package}"]}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def runtime(fault="", folder="{package}"):
    return f"exec:{sys.executable} -S {folder}/counter_game.py {fault}"


def tar_of(entries, mode="w"):
    """`entries` pairs a name with its bytes, or with a tar type and a link's target."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=mode) as archive:
        for name, content in entries:
            info = tarfile.TarInfo(name)
            info.mode = 0o755
            if isinstance(content, tuple):
                (info.type, info.linkname), content = content, b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return stream.getvalue()


class Candidate:
    def __init__(self, folder):
        self.folder = folder
        self.package = folder / "game.tar.gz"
        self.plan = folder / "plan.yaml"
        self.manifest = folder / "out" / "manifest.yaml"
        self.evidence = folder / "out" / "manifest.evidence"
        self.pack()

    def pack(self, files=None):
        files = {GAME.name: GAME.read_bytes(), **(files or {})}
        entries = [(f"game-1.0/{name}", content) for name, content in files.items()]
        self.package.write_bytes(tar_of(entries, "w:gz"))

    def write_plan(self, gates, **top):
        plan = {"version": 1, "package": self.package.name, "commit": "r1", **top, "gates": gates}
        plan["engine"] = {"name": "counter", "version": "1.10"}
        given = {key: value for key, value in plan.items() if value is not None}
        self.plan.write_text(yaml.safe_dump(given, sort_keys=False))

    def run(self, *options, code):
        return lockstep("certify", "run", self.plan, "-o", self.manifest, *options, code=code)

    def certify(self, gates, *options, code, **top):
        self.write_plan(gates, **top)
        self.run(*options, code=code)
        return self.read()

    def gate(self, name, settings, status, **top):
        """Asserts the status of one gate, verifies the manifest, and returns the limits."""
        code = {"pass": 0, "fail": 1}.get(status, 4)
        manifest = self.certify({name: settings}, code=code, **top)
        assert manifest["gates"] == {name: status}, manifest["limits"]
        assert "does not hold" not in self.verify(code=code)
        return "\n".join(manifest["limits"])

    def read(self):
        return yaml.safe_load(self.manifest.read_text())

    def write(self, manifest):
        self.manifest.write_text(yaml.safe_dump(manifest, sort_keys=False))

    def verify(self, *options, code):
        result = lockstep("certify", "verify", self.manifest, self.package, *options, code=code)
        return result.stdout + result.stderr

    def forge_record(self, gate, old, new):
        """Edits a gate's record, and makes the manifest's hash fit."""
        record = self.evidence / gate / "record.json"
        assert old in record.read_text()
        record.write_text(record.read_text().replace(old, new))
        manifest = self.read()
        manifest["evidence"][gate]["record.json"] = sha256(record.read_bytes())
        self.write(manifest)
