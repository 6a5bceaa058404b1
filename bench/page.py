"""Times the page's redraw as a slider moves. `make bench-page` runs this.

With a file name, it saves the README's screenshot there instead.
"""

import sys
from pathlib import Path

from web.browser import Browser

FRAME_MS = 1000 / 60
QUESTIONS = [
    "gpu=a100&regs=34&smem=4096&size=1e6",
    "gpu=a100&regs=34&block=256&size=1e6&textbook=on",
    "gpu=h100&regs=40&size=4096x4096",
    "gpu=h100&regs=40&smem-per-thread=4&halo=2&size=512x512x512",
]
STEPS = 120
SLIDE = f"""started.then(async () => {{
  for (let step = 0; step < {STEPS}; step++) {{
    field("regs-slider").value = String(16 + step);
    field("regs-slider").dispatchEvent(new Event("input", {{ bubbles: true }}));
    await new Promise(requestAnimationFrame);
  }}
}})"""
PARTS = ["ScriptDuration", "RecalcStyleDuration", "LayoutDuration", "TaskDuration"]


def busy_seconds(browser: Browser) -> list[float]:
    metrics = {m["name"]: m["value"] for m in browser.call("Performance.getMetrics")["metrics"]}
    return [metrics[part] for part in PARTS]


def measure(browser: Browser) -> None:
    print(f"{browser.call('Browser.getVersion')['product']}; a frame is {FRAME_MS:.1f} ms.")
    print("Processor time of the page's thread for each step of a slider, in ms:")
    print("width script  style layout    all")
    browser.call("Performance.enable", timeDomain="threadTicks")
    for width in [1280, 390]:
        browser.resize(width, 900)
        for question in QUESTIONS:
            browser.open(question)
            before = busy_seconds(browser)
            browser.evaluate(SLIDE)
            spent = [1000 * (b - a) / STEPS for a, b in zip(before, busy_seconds(browser))]
            print(f"{width:5}", *(f"{part:6.1f}" for part in spent), "", question, flush=True)


if __name__ == "__main__":
    browser = Browser()
    try:
        if len(sys.argv) > 1:
            browser.resize(1280, 1150)
            browser.open("gpu=1080ti&regs=40&smem=4096&block=256&size=100000")
            Path(sys.argv[1]).write_bytes(browser.screenshot())
        else:
            measure(browser)
    finally:
        browser.close()
