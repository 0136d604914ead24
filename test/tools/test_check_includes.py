import runpy

from harness import ROOT

CHECKS = runpy.run_path(str(ROOT / "tools/check_includes.py"))
breaches = CHECKS["breaches"]


def test_an_include_may_only_point_down():
    assert breaches("replay/a.cc", '#include "base/b.h"\n#include "absl/c.h"') == []
    assert breaches("sim/a.h", '\n#include "oracle/b.h"') == [
        "sim/a.h:2: sim/ may not include oracle/"]
    assert breaches("traverse/a.cc", '#include "games/efp/rules.h"')
    assert breaches("base/a.h", "#include <nlohmann/json.hpp>")


def test_system_headers_stay_in_their_folders():
    for header in ("unistd.h", "sys/stat.h", "windows.h"):
        line = f"#include <{header}>"
        assert breaches("cli/a.cc", line) == [f"cli/a.cc:1: <{header}> belongs in base/os/"]
        assert breaches("base/os/a.cc", line) == breaches("oracle/target/native/a.cc", line) == []
    assert breaches("cli/a.cc", "#include <zlib.h>\n#include <vector>") == []


def test_a_folder_holds_thirty_sources_at_most():
    sources = [f"base/{number}.cc" for number in range(31)]
    assert CHECKS["crowded_folders"](sources[:30]) == []
    assert "base/: 31 source files" in CHECKS["crowded_folders"](sources)[0]
