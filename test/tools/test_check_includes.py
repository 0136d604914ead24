import runpy

from harness import ROOT

breaches = runpy.run_path(str(ROOT / "tools/check_includes.py"))["breaches"]


def test_an_include_may_only_point_down():
    assert breaches("replay/a.cc", '#include "base/b.h"\n#include "absl/c.h"') == []
    assert breaches("sim/a.h", '\n#include "oracle/b.h"') == [
        "sim/a.h:2: sim/ may not include oracle/"]
    assert breaches("traverse/a.cc", '#include "games/efp/rules.h"')
    assert breaches("base/a.h", "#include <nlohmann/json.hpp>")
