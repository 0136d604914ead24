"""Launchers, exec, late libraries, children, and programs that cannot be traced."""

import subprocess

import pytest

from harness import LOCKSTEP, ROOT
from oracle.target.programs import DEBUGGER, build, write_profile

COUNTER = r"""
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int ticks, traps, child_status = -1;
static void count_trap(int number) { traps += number == SIGTRAP; }
__attribute__((noipa)) void tick(void) { ++ticks; }
int main(int count, char** words) {
  const char mode = count > 1 ? words[1][0] : 0;
  if (mode == 'e') execl(words[0], words[0], (char*)0);
  signal(SIGTRAP, count_trap);
  for (;;) {
    tick();
    if (mode == 't') raise(SIGTRAP);
    if (mode == 't') __asm__("int3");
    if (mode == 'u') raise(SIGUSR1);
    if (mode == 'f' && fork() == 0) _exit((tick(), 9));
    if (mode == 'f') wait((int*)&child_status);
  }
}
"""
VALUES = {name: {"c": name} for name in ("ticks", "traps", "child_status")}
THREE = [("wait", {"ticks": 3})]


@pytest.fixture(params=["native", "gdb"])
def scheme(request):
    return request.param


@pytest.fixture
def started(tmp_path, scheme):
    program = build(tmp_path / "game", COUNTER)

    def write(*start, stub=(), **keys):
        start = [*stub, *DEBUGGER[scheme], *start]
        return write_profile(program, start=start, values=VALUES, **keys)

    return write


@pytest.mark.parametrize("start", [
    ["${program}", "exec"], ["/usr/bin/env", "${program}"], ["/bin/sh", "run.sh"],
], ids=["itself", "env", "a script"])
def test_exec_is_followed(play, started, start):
    profile = started(*start, clock="virtual", files={"run.sh": [{"text": "exec ${program}"}]})
    assert play(profile, THREE)[-1]["values"]["ticks"] == 3


@pytest.mark.parametrize("scheme", ["native"])
@pytest.mark.parametrize("line", ["date; ${program}; true", "${program} &", "cp ${program} g; ./g"])
def test_a_launcher_may_run_the_program_as_its_child(play, started, line):
    assert play(started("sh", "-c", line), THREE)[-1]["values"]["ticks"] == 3


def test_another_program_is_not_taken_for_the_pinned_one(play, started):
    assert "exited with status 0" in play(started("/bin/true"), THREE, code=3)


def test_the_program_s_own_traps_are_not_ticks(play, started):
    last = play(started("${program}", "traps"), THREE)[-1]["values"]
    assert (last["ticks"], last["traps"]) == (3, 6)


def test_a_signal_has_its_linux_number_and_name(play, started):
    assert "ended by signal 10 (SIGUSR1)" in play(started("${program}", "usr"), THREE, code=3)


@pytest.mark.parametrize("scheme", ["native"])
def test_a_child_of_the_program_runs_free(play, started):
    last = play(started("${program}", "fork"), THREE)[-1]["values"]
    assert (last["ticks"], last["child_status"]) == (3, 9 << 8)


def test_hardware_breakpoints_give_the_same_ticks(play, started):
    last = play(started("${program}", "traps", breakpoints={"hardware": True}), THREE)[-1]["values"]
    assert (last["ticks"], last["traps"]) == (3, 6)


def test_a_tick_may_be_in_a_library_that_is_loaded_late_and_again(play, tmp_path, scheme):
    build(tmp_path / "libgame.so", "int turns; void turn(void) { ++turns; }", link=["-shared"])
    program = build(tmp_path / "game", r"""#include <dlfcn.h>
        int main(int count, char** words) {
          for (;;) {
            void* library = dlopen(words[1], RTLD_NOW);
            for (int time = 0; time < 2; ++time) ((void (*)(void))dlsym(library, "turn"))();
            dlclose(library);
          }
        }""")
    profile = write_profile(
        program, start=[*DEBUGGER[scheme], "${program}", "${folder}/libgame.so"], tick="turn",
        libraries=["libgame.so"], values={"turns": {"c": "turns"}})
    assert [reply["values"]["turns"] for reply in play(profile, [("wait", {})] * 4)] == [
        0, 1, 0, 1, 0]


@pytest.mark.parametrize("scheme", ["native"])
def test_a_program_that_linux_would_not_trace_is_refused(play, started, tmp_path):
    profile = started("${program}")
    (tmp_path / "game").chmod(0o2755)
    assert "setuid or setgid" in play(profile, THREE, code=2)
    (tmp_path / "game").write_text("#!/bin/sh\n")
    assert "is not a Linux program" in play(profile, THREE, code=2)


@pytest.mark.unsanitized
@pytest.mark.parametrize("scheme", ["native"])
def test_a_system_that_forbids_tracing_is_named(started, tmp_path):
    forbid = build(tmp_path / "forbid", r"""#include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <sys/prctl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(int count, char** words) {
          struct sock_filter rules[] = {
              BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_ptrace, 0, 1),
              BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
          prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
          return execv(words[1], words + 1);
        }""")
    command = [forbid, LOCKSTEP, "record", f"native:{started('${program}')}", "--random", "1",
               "-o", tmp_path / "t.jsonl"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2 and "ptrace_scope" in result.stderr


@pytest.mark.parametrize("scheme", ["gdb"])
@pytest.mark.parametrize("fault", ["no-Z0", "unnamed-stops", "small-buffer"])
def test_a_stub_that_lacks_something_is_worked_around(play, started, fault):
    stub = ["python3", "-S", str(ROOT / "test/oracle/target/faulty_stub.py"), fault]
    hook = {"at": "tick", "write": [{"register": "eax", "type": "<i4", "value": 0}]}
    profile = started("${program}", "traps", stub=stub, hooks=[hook], block_size=4,
                      commands={"wait": {}},
                      breakpoints={"hardware": fault == "unnamed-stops"})
    text = profile.read_text().replace('"values": {', '''"values": {"far": {
        "address": "$base", "type": "|u1", "count": 200, "stride": 8},''')
    profile.write_text(text)
    last = play(profile, THREE)[-1]["values"]
    assert (last["ticks"], last["traps"], last["far"][0]) == (3, 6, 0x7F)


@pytest.mark.parametrize("scheme", ["gdb"])
def test_a_thumb_function_s_breakpoint_is_at_its_even_address(play, tmp_path):
    source = ".thumb; nop; nop; .global tick; .thumb_func; tick: bx lr"
    subprocess.run(["clang-16", "--target=armv7a-none-eabi", "-c", "-x", "assembler", "-", "-o",
                    tmp_path / "game"], input=source, text=True, check=True)
    # A stub that has nothing but a stopped target, so that its refusal names the address.
    replies = "+$#00" * 2 + "+$S05#b8" + "+$#00" * 2
    profile = write_profile(tmp_path / "game", values={"x": {"address": 0, "type": "|u1"}},
                            start=["sh", "-c", f"printf '{replies}'; cat > /dev/null"])
    assert "would not set a breakpoint at 0x0004" in play(profile, THREE, code=3)
