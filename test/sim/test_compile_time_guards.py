import subprocess
import sys

import pytest
from harness import ROOT


@pytest.fixture(params=["c++", "clang++-16"])
def guard(request, tmp_path):
    def run(code):
        source = tmp_path / "rules.cc"
        source.write_text(code)
        script = ROOT / "tools/no_floating_point.py"
        command = [sys.executable, script, source, tmp_path / "o", request.param]
        return subprocess.run(command, capture_output=True, text=True)
    return run


def test_integer_rules_pass_the_guard(guard):
    result = guard("#include <string>\n__int128 f(__int128 a, long b) { return a / b + a % b; }")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("code", [
    "int f(int a) { return a * 0.5; }",
    "double f(int a) { return a; }",
    "int f(int a) { float b = a; return b > 3; }",
    "bool f(float* a, float* b) { return *a < *b; }",
    "int f(double* a) { return *a; }",
    "int f(long double* a) { return *a * 2; }",
    "template <class T> int half(T a) { return a / 2.0; }\nint f(int a) { return half(a); }",
])
def test_floating_point_stops_the_build(code, guard, tmp_path):
    result = guard(code)
    assert result.returncode == 1
    assert "floating point" in result.stderr
    assert not (tmp_path / "o").exists()


def test_each_unfit_member_is_a_readable_error():
    code = """
        #include "canonical/state.h"
        struct A { float x; }; struct B { int* x; }; struct C { char x; };
        struct D { int x; static constexpr std::string_view kHidden[] = {"y"}; };
        using namespace lockstep;
        auto sizes = kPackedSize<A> + kPackedSize<B> + kPackedSize<C> + kPackedSize<D>;
    """
    command = ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}", "-x", "c++", "-"]
    errors = subprocess.run(command, input=code, capture_output=True, text=True).stderr
    for phrase in ("cannot hold floating point", "cannot hold a pointer", "plain char is signed",
                   "kHidden names a field that does not exist"):
        assert f"assertion failed: {phrase}" in errors.replace("a state ", "")
