import html
import json
import re
import subprocess

from harness import (
    LOCKSTEP, ROOT, counter, lockstep, page_in_browser, read_lines, record_counter, write_lines)

EMULATOR = f"libretro:{ROOT}/games/efp/nestopia.json"
REVERSED_ROM = "/usr/share/nes/efpbw.nes"
HELPERS = """
const all = (query) => [...document.querySelectorAll(query)];
const texts = (query) => all(query).map((node) => node.textContent);
const rows = (query) => all(query).map((row) => [...row.children].map((cell) => cell.textContent));
const press = (name) => all('button').find((button) => button.textContent === name).click();
const pixel = (canvas, x, y, width) => [...canvas.getContext('2d').getImageData(
  x * canvas.width / width, y * canvas.width / width, 1, 1).data];
"""


def look(page, body):
    """What the body of a JavaScript function returns on the page."""
    script = f"""<script>addEventListener('load', () => {{ {HELPERS}
        const seen = (() => {{ {body} }})();
        document.body.append(el('pre', {{id: 'seen'}}, JSON.stringify(seen)));
    }});</script>"""
    seen = re.search('id="seen">(.*?)</pre>', page_in_browser(page, script))[1]
    return json.loads(html.unescape(seen))


def test_a_divergence_is_plotted_drawn_and_stepped_through(tmp_path):
    idle, thrust = ({"command": "press", "args": {"buttons": names}} for names in ([], ["up"]))
    commands = write_lines(tmp_path / "commands", [idle] * 20 + [thrust] * 5)
    trace, page = tmp_path / "t.jsonl", tmp_path / "page.html"
    lockstep("record", EMULATOR, "--commands", commands, "-o", trace)
    lockstep("replay", trace, "--media", REVERSED_ROM, "--html", page, "--oracle", EMULATOR, code=1)
    ball = read_lines(trace)[3 + 2 * 21]["values"]["ball"]
    seen = look(page, f"""
        const first = {{
          headline: texts('.verdict')[0], plots: texts('.plot figcaption'),
          differing: rows('.fields tr.differs')[0], screenshot: all('img')[0].naturalWidth,
          balls: all('canvas').map((canvas) => pixel(
            canvas, {ball["x"] // 128 + 4}, {ball["y"] // 128 + 4}, 256)),
        }};
        press('Previous');
        return {{...first, before: rows('.fields tr.differs'), step: texts('.command')[0]}};
    """)
    assert seen["headline"] == "diverged at tick 21, sequence 21"
    assert seen["plots"] == ["/ball/vy"]
    assert seen["differing"][:2] == ["/ball/vy", str(ball["vy"])]
    assert seen["screenshot"] == 256
    assert seen["balls"] == [[0xFF, 0xD8, 0x4D, 255]] * 2
    assert seen["before"] == [] and seen["step"].startswith("#20 ")


def test_text_from_a_trace_stays_text_and_wide_integers_stay_exact(tmp_path):
    markup = "</script><!--<img src=x onerror=alert(1)>"
    trace, page = tmp_path / "<b>.jsonl", tmp_path / "page.html"
    record_counter(trace, f"event={markup}")
    lines = read_lines(trace)
    lines[5]["values"].update({markup: markup, "total": 2**64 - 1})
    write_lines(trace, lines)
    lockstep("replay", trace, "--runtime", counter(), "--ignore", "/units", "--html", page, code=1)
    seen = look(page, """return {
        elements: all('img, b').length, text: texts('main')[0],
        rows: rows('.fields tr.differs')};""")
    assert seen["elements"] == 0
    assert markup in seen["text"] and "left out: /units" in seen["text"]
    assert ["/total", str(2**64 - 1), "1", "0"] in seen["rows"]


def test_a_million_steps_make_a_small_page(tmp_path):
    page = tmp_path / "page.html"
    pipeline = (f"'{LOCKSTEP}' record hanoi --scenario 4x9 --random 1000000 --hash-only -o - | "
                "{ head -n 2000003; echo '{\"ok\":true,\"tick\":7}'; } | "
                f"'{LOCKSTEP}' replay - --html '{page}'")
    assert subprocess.run(pipeline, shell=True, capture_output=True).returncode == 1
    assert page.stat().st_size < 100_000
    seen = look(page, "return {nodes: all('*').length, axis: texts('.timeline text')};")
    assert seen["nodes"] < 2000 and "step 1,000,000" in seen["axis"]


def test_a_traversal_shows_depths_and_each_witness(tmp_path):
    page = tmp_path / "page.html"
    report = json.loads(lockstep(
        "traverse", "tactics", "--scenario", ROOT / "test/games/tactics/maps/one-way-drop.json",
        "--json", "--html", page, code=1).stdout)
    seen = look(page, """
        const menu = all('select')[0];
        const ends = [...menu.options].map((option, index) => {
          menu.selectedIndex = index;
          menu.dispatchEvent(new Event('change'));
          return [option.textContent, rows('.fields tr').find((row) => row[0] === '/@status')[1]];
        });
        return {ends, bars: texts('.depths title'), pictures: all('canvas').length};
    """)
    counts = [int(bar.split()[2].replace(",", "")) for bar in seen["bars"]]
    assert (len(counts), sum(counts)) == (report["depth"] + 1, report["states"])
    assert [f"win ({report['shortest_win']} commands)", '"won"'] in seen["ends"]
    assert any(name.startswith("softlock") for name, _ in seen["ends"])
    assert seen["pictures"] == 2  # The state, and the path to it.


def test_a_comparison_shows_the_shrunk_case_with_the_emulators_screen(tmp_path):
    page = tmp_path / "page.html"
    model = f"exec:{LOCKSTEP} serve efp --media {REVERSED_ROM}"
    lockstep("compare", model, EMULATOR, "--steps", 50, "--html", page, code=1)
    seen = look(page, """return {
        captions: texts('.pictures figcaption'), step: texts('.command')[0]};""")
    assert seen["captions"] == ["Oracle", "Model", "The emulator’s screen at the divergence"]
    assert seen["step"].startswith("#1 ") and seen["step"].endswith("first divergence")


def test_lists_are_aligned_on_the_page_and_charts_have_one_size(tmp_path):
    units = [{"hp": n, "x": 3 * n} for n in range(30)]
    states = [{"a": 1, "b": 1, "c": 1, "d": 1, "units": units},
              {"a": 2, "b": 2, "c": 2, "d": 0.5, "units": [{"hp": -1, "x": -1}, *units]}]
    logs = [write_lines(tmp_path / name, [states[0], state]) for name, state in zip("ab", states)]
    lockstep("diff", *logs, "--html", tmp_path / "page.html", code=1)
    seen = look(tmp_path / "page.html", """return {
        differing: rows('.fields tr.differs').map((row) => row[0]).sort(),
        widths: all('.plot svg').map((chart) => chart.clientWidth)};""")
    assert seen["differing"] == ["/a", "/b", "/c", "/d", "/units/0 (inserted)"]
    assert len(seen["widths"]) == 4 and len(set(seen["widths"])) == 1
