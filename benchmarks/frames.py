"""How long a page takes to redraw, in Chromium."""

import shutil

# From the slider's event until the frame is drawn: script, style, layout and paint.
_MOVES = """async () => {
  const slider = document.querySelector('[data-slider^="weight1"]');
  const times = [];
  for (let n = 0; n < 40; n++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = Math.sin(n / 10) * 2;
    slider.dispatchEvent(new Event("input"));
    await new Promise((drawn) => {
      const channel = new MessageChannel();
      channel.port1.onmessage = drawn;
      channel.port2.postMessage(0);
    });
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[times.length / 2] / 1000;
}"""


def frame_times(files):
    """For each pass: the seconds of the median move, in the best of three rounds, on the slowest page."""
    from playwright.sync_api import sync_playwright

    times = {"forward": 0, "backward": 0}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        tab = browser.new_page(viewport={"width": 1366, "height": 768})
        for file in files:
            tab.goto(file.as_uri())
            for shown in times:
                tab.click(f"#pass [value={shown}]")
                times[shown] = max(times[shown], min(tab.evaluate(_MOVES) for _ in range(3)))
    return times
