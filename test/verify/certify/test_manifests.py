"""Manifests, their verification, and human gates. PyYAML reads and forges them."""

import re
import shutil

import pytest
from harness import lockstep
from verify.certify.candidate import SUCCEEDS, sha256
from verify.certify.signing import new_key, on_terminal

HUMAN = "human_visual_acceptance"
GATES = {"smoke": SUCCEEDS, HUMAN: {"question": "Does it look right?"}, "human_audio": None}


@pytest.fixture
def manifest(candidate):
    return candidate.certify(GATES, code=4, limits=["No sound: none."])


@pytest.fixture
def signer(candidate):
    """Signs a gate of the candidate's manifest with a throw-away key."""
    key, signers = new_key(candidate.folder, "fixture")

    def sign(gate=HUMAN, verdict="pass", key=key, run=on_terminal, **options):
        files = candidate.manifest, candidate.package, "--key", key, "--allowed-signers", signers
        return run("certify", "sign", *files, "--gate", gate, "--verdict", verdict, **options)

    sign.trusted = "--allowed-signers", signers
    return sign


def test_the_manifest(candidate, manifest):
    assert manifest["candidate"] == {
        "commit": "r1",
        "package_sha256": sha256(candidate.package.read_bytes()),
        "engine": {"name": "counter", "version": "1.10"},
    }
    assert manifest["gates"] == {"smoke": "pass", HUMAN: "pending", "human_audio": "pending"}
    assert manifest["result"] == "open" and manifest["limits"][0] == "No sound: none."
    assert any(limit.startswith("not in the plan: parser_fixtures") for limit in manifest["limits"])
    record = (candidate.evidence / "smoke" / "record.json").read_bytes()
    assert manifest["evidence"] == {"smoke": {"record.json": sha256(record)}}
    candidate.run(code=4)
    assert candidate.read() == manifest
    moved = shutil.move(candidate.manifest.parent, candidate.folder / "published")
    lockstep("certify", "verify", moved / "manifest.yaml", candidate.package, code=4)


def test_an_automated_pass_is_never_called_acceptance(candidate):
    for gates, code in (GATES, 4), ({"smoke": SUCCEEDS}, 0):
        candidate.write_plan(gates)
        result = candidate.run(code=code)
        said = result.stdout + result.stderr + candidate.verify(code=code)
        assert not re.search("accepted|released|approved", said + candidate.manifest.read_text())
    assert "no person has judged" in said


def test_a_skipped_gate_is_pending(candidate):
    assert candidate.certify(GATES, "--skip", "smoke", code=4)["gates"]["smoke"] == "pending"
    assert "did you mean 'smoke'" in candidate.run("--skip", "smok", code=2).stderr


def test_a_pass_is_not_credited_to_a_later_build(candidate, manifest):
    candidate.pack({"README": b"Only the manual changed."})
    assert "is another package" in candidate.verify(code=1)
    manifest["candidate"]["package_sha256"] = sha256(candidate.package.read_bytes())
    candidate.write(manifest)
    assert "is another candidate" in candidate.verify(code=1)


def test_changed_evidence(candidate, manifest):
    record = candidate.evidence / "smoke" / "record.json"
    record.write_text(record.read_text() + " ")
    assert "evidence changed: smoke/record.json" in candidate.verify(code=1)
    record.rename(record.with_name("other"))
    (candidate.evidence / "plan.yaml").write_text("")
    said = candidate.verify(code=1)
    for fault in "missing: smoke/record.json", "added: smoke/other", "changed: plan.yaml":
        assert fault in said


def test_the_verifier_can_insist_on_a_plan(candidate, manifest):
    candidate.verify("--plan", candidate.plan, code=4)
    candidate.write_plan({**GATES, "stricter": SUCCEEDS})
    assert "not the plan" in candidate.verify("--plan", candidate.plan, code=1)


@pytest.mark.parametrize(
    "forge, message",
    [
        (lambda m: m["gates"].update(broken="pass"), "says pass, but the evidence supports fail"),
        (lambda m: m["gates"].update({HUMAN: "pass"}), "evidence supports pending"),
        (lambda m: m["gates"].pop("broken"), "not in the manifest"),
        (lambda m: m["gates"].update(windows_native="pass"), "not in the plan"),
        (lambda m: m["limits"].pop(), "limit left out"),
        (lambda m: m["limits"].append("It is accepted."), "follows from neither"),
        (lambda m: m.update(result="accepted"), "misstates the result"),
        (lambda m: m["candidate"].update(commit="r2"), "another candidate"),
    ],
)
def test_a_forged_manifest(candidate, forge, message):
    manifest = candidate.certify({**GATES, "broken": {"command": "false {package}"}}, code=1)
    forge(manifest)
    candidate.write(manifest)
    said = candidate.verify(code=1)
    assert message in said and "does not hold" in said and "accepted" not in said


def test_people_close_the_human_gates(candidate, manifest, signer):
    code, said = signer()
    assert code == 4 and manifest["candidate"]["package_sha256"] in said and "look right" in said
    assert signer()[0] == 2
    assert signer("human_audio")[0] == 0
    assert candidate.read()["result"] == "passed"
    assert f"{HUMAN}, signed by fixture" in candidate.verify(*signer.trusted, code=0)
    assert "--allowed-signers" in candidate.verify(code=2)
    candidate.verify("--allowed-signers", new_key(candidate.folder, "other")[1], code=1)
    assert "holds a signature" in candidate.run(code=2).stderr


def test_a_key_may_stand_on_several_lines_but_a_pattern_names_nobody(candidate, manifest, signer):
    listed = signer.trusted[1]
    key = listed.read_text().removeprefix("fixture ")
    listed.write_text(f"*@example.org {key}")
    code, said = signer()
    assert code == 2 and "names nobody" in said
    listed.write_text(f'committer namespaces="git" {key}fixture {key}')
    assert signer()[0] == 4
    assert f"{HUMAN}, signed by fixture" in candidate.verify(*signer.trusted, code=4)


def test_signing_is_refused(candidate, manifest, signer):
    piped = signer(run=lockstep, code=2, stdin="sign\n", env={})
    assert "needs a terminal" in piped.stderr
    for options, message in [
        ({"CI": "true"}, "CI is set"),
        ({"typed": "y"}, "nothing was signed"),
        ({"gate": "smoke"}, "no human gate"),
        ({"key": new_key(candidate.folder, "other")[0]}, "does not allow"),
    ]:
        code, said = signer(**options)
        assert code == 2 and message in said
    candidate.pack({"README": b""})
    assert "another package" in signer()[1]
    assert candidate.read() == manifest


def test_a_signature_cannot_be_moved(candidate, manifest, signer):
    def refused(base, gate, verdict):
        gates = {**base["gates"], gate: verdict}
        candidate.write({**base, "gates": gates, "signatures": {gate: signature}})
        return "the signature is not" in candidate.verify(*signer.trusted, code=1)

    assert signer(verdict="fail")[0] == 1
    signature = candidate.read()["signatures"][HUMAN]
    assert not refused(manifest, HUMAN, "fail")
    assert refused(manifest, HUMAN, "pass")
    assert refused(manifest, "human_audio", "fail")
    candidate.manifest.unlink()
    candidate.pack({"README": b""})
    assert refused(candidate.certify(GATES, code=4), HUMAN, "fail")


@pytest.mark.parametrize(
    "gate, message",
    [
        ("human_review: {command: 'true {package}'}", "no command can pass"),
        ("visual_acceptance: {command: 'true {package}'}", "person's verdict"),
        ("windows_native: {command: 'wine {package}/a.exe'}", "unknown key"),
        ("linux_native: {command: [wine, '{package}/a.exe']}", "a program in {package}"),
        ("mac_native: {command: 'true {package}'}", "natively"),
        ("smoke: {command: build/game}", "must use {package}"),
        ("smoke: {command: [{package}/game]}", ""),
        ("smoke: {command: 'true {package}', timeout: soon}", "timeout"),
        ("replay_state_hash: {runtime: build/game.so, traces: t}", "come out of {package}"),
        ("save_load_roundtrip: {runtime: hanoi}", "come out of {package}"),
        ("clean_biuld: {source: .}", "did you mean 'clean_build'"),
        ("package_contents: {allow: '**'}", "inventories: is missing"),
        ("../up: {command: 'true {package}'}", "lower-case"),
        ("parser_fixtures: pass", "expected an object"),
    ],
)
def test_a_malformed_plan_names_its_line(candidate, gate, message):
    candidate.plan.write_text(f"version: 1\nengine: {{name: a, version: 1}}\ngates:\n  {gate}\n")
    error = candidate.run(code=2).stderr
    assert "plan.yaml:4: " in error and message in error


@pytest.mark.parametrize(
    "old, new",
    [
        ("smoke: pass", "smoke: great"),
        ("result: open", "accepted: true"),
        ("version: 1\n", "version: 2\n"),
        ("package_sha256: \"", "package_sha256: \"z"),
        ("evidence_folder: ", "evidence_folder: ../"),
    ],
)
def test_a_malformed_manifest_names_its_line(candidate, manifest, old, new):
    text = candidate.manifest.read_text()
    candidate.manifest.write_text(text.replace(old, new))
    line = text[: text.index(old)].count("\n") + 1
    assert f"manifest.yaml:{line}: " in candidate.verify(code=2)


def test_other_files_are_not_replaced(candidate):
    candidate.write_plan(GATES)
    error = lockstep("certify", "run", candidate.plan, "-o", candidate.plan, code=2).stderr
    assert "is not a manifest" in error
    candidate.evidence.mkdir(parents=True)
    assert "in the way" in candidate.run(code=2).stderr
