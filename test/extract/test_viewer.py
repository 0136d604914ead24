"""Opens the --html viewer in headless Chromium and works its controls."""

import html
import json
import re

from extract import mi_files as files
from harness import lockstep, page_in_browser

# After each gesture, records where the canvas is red: [pixels, mean x, mean y].
PROBE = """<script>
const seen = {};
function look(name) {
  draw();
  const {data} = context.getImageData(0, 0, canvas.width, canvas.height);
  let count = 0, x = 0, y = 0;
  for (let at = 0; at < data.length / 4; at++) {
    if (data[4 * at] < 200 || data[4 * at + 1] > 20) continue;
    count++; x += at % canvas.width; y += Math.floor(at / canvas.width);
  }
  seen[name] = [count, x / count, y / count];
  document.getElementById("reset").click();
}
function drag(clientX, clientY, shiftKey) {
  const send = (type, at) => canvas.dispatchEvent(
      new PointerEvent(type, {bubbles: true, buttons: 1, shiftKey, ...at}));
  send("pointerdown", {}); send("pointermove", {clientX, clientY}); send("pointerup", {});
}
look("start");
drag(30, 20, true); look("panned");
drag(90, -67.5, false); look("facing");
canvas.dispatchEvent(new WheelEvent("wheel", {deltaY: Math.log(2) / 0.0015})); look("halved");
document.getElementById("cull").checked = true;
look("front"); drag(471, 0, false); look("back");
document.getElementById("counts").textContent += "|" + JSON.stringify(seen);
</script>"""


def test_the_viewer_draws_turns_zooms_and_pans(tmp_path):
    model = tmp_path / "<!--<script>.bin"
    model.write_bytes(files.textured_model(files.RGBA, 16, b"\xf8\x01" * 16, 4, 4))
    lockstep("extract", "mi", "model", model, "-o", tmp_path / "out", "--html")
    page = page_in_browser(tmp_path / "out.html", PROBE)
    assert html.unescape(re.search(r'<h1 id="name">(.*?)<', page)[1]) == model.stem
    counts, seen = re.search(r'id="counts">(.*?)\|(.*?)<', page).groups()
    seen = json.loads(seen)
    area, x, y = seen["start"]
    assert counts == "2 triangles" and area > 5000
    assert [round(a - b) for a, b in zip(seen["panned"][1:], (x, y))] == [30, 20]
    assert round(area / seen["halved"][0], 1) == 4
    # Seen square on, the quad grows by 1 / (cos 0.6 * cos 0.45).
    assert abs(seen["facing"][0] / area - 1.346) < 0.02
    assert (seen["front"][0], seen["back"][0]) == (area, 0)
