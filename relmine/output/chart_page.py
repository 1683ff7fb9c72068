"""A chart is put on a page of its own, which fits any screen and needs no network."""

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>relmine chart</title>
<style>
body { margin: 8px }
svg { max-width: 100%; height: auto }
#tip { position: fixed; box-sizing: border-box; width: max-content; max-width: min(360px, 100% - 16px);
  padding: 6px 8px; border-radius: 4px; background: #1f2933; color: white; font: 14px/1.35 sans-serif;
  overflow-wrap: anywhere; pointer-events: none }
</style>"""
# Vega describes each mark for screen readers, and that is the tooltip. A browser's own does not open on a tap.
_TOOLTIP = """<div id="tip" role="tooltip" hidden></div>
<script>
const tip = document.getElementById("tip");
function show(event) {
  const mark = event.target.closest(".role-mark > [aria-label]");
  tip.hidden = !mark;
  if (!mark) return;
  tip.textContent = mark.getAttribute("aria-label");
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - 8;
  const above = event.clientY - tip.offsetHeight - 12;
  tip.style.left = Math.max(8, Math.min(event.clientX, rightmost)) + "px";
  tip.style.top = (above < 0 ? event.clientY + 20 : above) + "px";
}
addEventListener("pointermove", show);
addEventListener("pointerdown", show);
addEventListener("scroll", () => { tip.hidden = true; });
</script></html>"""


def page_of(svg: str) -> str:
    """Return the HTML page for a picture. A mark says what it stands for when it is pointed at or tapped."""
    return f"{_HEAD}{svg}{_TOOLTIP}"
