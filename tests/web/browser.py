"""Headless Chromium, driven through its DevTools protocol on a pair of pipes."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import ROOT

PAGE = Path(os.environ.get("LCADVISE_PAGE", ROOT / "build/lcadvise.html")).resolve()
KEYS = {
    "Tab": 9,
    "Enter": 13,
    " ": 32,
    "End": 35,
    "ArrowLeft": 37,
    "ArrowRight": 39,
    "ArrowDown": 40,
}
PATIENCE_S = 120


class Browser:
    def __init__(self):
        program = os.environ.get("CHROMIUM") or shutil.which("chromium") or "chromium-browser"
        self.profile = tempfile.mkdtemp()
        options = ["--headless", "--remote-debugging-pipe", f"--user-data-dir={self.profile}"]
        options += ["--disable-gpu", "--disable-background-networking", "--no-first-run"]
        options += [
            "--disable-dev-shm-usage",
            "--hide-scrollbars",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        # Otherwise it drops all but 200 navigations in ten seconds, which a fast machine passes.
        options += ["--disable-ipc-flooding-protection"]
        # Chromium refuses to start as root, as in a CI container, with its sandbox.
        options += ["--no-sandbox"] * (os.geteuid() == 0)
        # It reads commands from descriptor 3, and replies on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread, self.calls, self.session, self.events = b"", 0, None, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)["sessionId"]
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(f"{domain}.enable")

    def close(self):
        self.process.communicate(timeout=PATIENCE_S)
        shutil.rmtree(self.profile, ignore_errors=True)

    def receive(self):
        while b"\0" not in self.unread:
            ready = select.select([self.process.stdout], [], [], PATIENCE_S)[0]
            more = self.process.stdout.read(1 << 20) if ready else b""
            if not more:
                raise RuntimeError("Chromium does not answer; set CHROMIUM to its path")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": parameters}
        request.update({"sessionId": self.session} if self.session else {})
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def evaluate(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{script}: {reply['exceptionDetails']}")
        return reply["result"].get("value")

    def settle(self):
        self.evaluate(
            "started.then(() => new Promise(done => requestAnimationFrame(() => done())))"
        )

    def open(self, link=""):
        """Loads the page afresh, with `link` after its '#'."""
        for url in ["about:blank", PAGE.as_uri() + (link and f"#{link}")]:
            self.call("Page.navigate", url=url)
            while self.evaluate("document.readyState") != "complete":
                pass
        self.settle()

    def resize(self, width, height, dark=False, scale=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.call("Emulation.setDeviceMetricsOverride", **metrics, mobile=width < 600)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])

    def press(self, key):
        event = {"key": key, "windowsVirtualKeyCode": KEYS[key]}
        text = {"Enter": "\r", " ": " "}.get(key, "")
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)
        self.settle()

    def focus(self, name):
        self.evaluate(
            f"{{const field = document.getElementById('{name}');"
            "field.closest('details')?.setAttribute('open', ''); field.focus(); field.select?.()}"
        )

    def paste(self, name, text):
        """Replaces a field's text, as a paste does."""
        self.focus(name)
        self.call("Input.insertText", text=text)
        self.settle()

    def drag(self, name, part):
        """Clicks a slider at this part of its length."""
        self.focus(name)
        box = self.evaluate(f"document.getElementById('{name}').getBoundingClientRect().toJSON()")
        point = {"x": box["x"] + part * box["width"], "y": box["y"] + box["height"] / 2}
        for kind in ["mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)
        self.settle()

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def take_faults(self):
        """Uncaught exceptions, errors in the console and requests to a network, since last asked."""
        events, self.events = self.events, []
        return [
            event
            for event in events
            if event["method"] == "Runtime.exceptionThrown"
            or event["params"].get("entry", {}).get("level") == "error"
            or event["params"].get("request", {}).get("url", "").startswith(("http", "ws"))
        ]
