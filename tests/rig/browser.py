"""Headless Chromium, driven by the DevTools protocol. It can reach files and 127.0.0.1, and nothing else."""

import base64
import fcntl
import json
import os
import select
import shutil
import subprocess
from pathlib import Path
from typing import Any

from rig import TIMEOUT, scratch_directory, wait_for

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--remote-debugging-pipe",
         "--window-size=1100,1300"]


class Browser:
    """One tab. `events` holds what Chromium has reported since the last `open`."""

    def __init__(self) -> None:
        (commands, self.commands), (self.answers, reply) = os.pipe(), os.pipe()

        def arrange() -> None:
            """Chromium reads from descriptor 3, and answers on 4."""
            for target, source in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, reply)], 3):
                os.dup2(source, target)

        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            [str(shutil.which("chromium")), *FLAGS, *sandbox, f"--user-data-dir={scratch_directory()}"],
            preexec_fn=arrange, close_fds=False, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(reply)
        self.unread = b""
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, Any] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            assert select.select([self.answers], [], [], TIMEOUT)[0], "Chromium does not answer"
            piece = os.read(self.answers, 1 << 16)
            assert piece, "Chromium has ended"
            self.unread += piece
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def exchange(self, method: str, **parameters: object) -> Any:
        command = {"id": 1, "method": method, "params": parameters, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while "id" not in (message := self.receive()):
            self.events.append(message)
        return message

    def call(self, method: str, **parameters: object) -> Any:
        message = self.exchange(method, **parameters)
        assert "result" in message, f"{method}: {message}"
        return message["result"]

    def open(self, url: str) -> None:
        """Waits until the page has loaded, which is before what its scripts fetch has come."""
        self.evaluate("window.outdated = true")
        self.events.clear()
        result = self.call("Page.navigate", url=url)
        assert not result.get("errorText"), f"{url}: {result}"
        # Only a new document has a loader: a change of the fragment keeps the old one.
        if "loaderId" in result:
            self.wait("!window.outdated && document.readyState == 'complete'")

    def evaluate(self, expression: str) -> Any:
        """The value of some JavaScript, or of the promise that it gives. An exception fails the test."""
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, f"{expression}: {result['result'].get('description')}"
        return result["result"].get("value")

    def wait(self, expression: str) -> Any:
        """Until its value is true in JavaScript, and not empty. It may throw meanwhile, and the page may change."""
        def value() -> Any:
            result = self.exchange("Runtime.evaluate", expression=expression, returnByValue=True).get("result", {})
            return None if "exceptionDetails" in result else result.get("result", {}).get("value")

        return wait_for(value, expression)

    def visible(self, selector: str) -> list[str]:
        """The text of each such element that is shown."""
        return list(self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                                  ".filter(e => e.checkVisibility()).map(e => e.innerText)"))

    def click(self, selector: str) -> None:
        self.evaluate(f"document.querySelector({json.dumps(selector)}).click()")

    def type(self, selector: str, text: str) -> None:
        """Replaces what a field holds."""
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus(), document.activeElement.select()")
        self.call("Input.insertText", text=text)

    def resize(self, width: int, height: int, mobile: bool = False) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=mobile)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def reported(self, method: str) -> list[Any]:
        self.evaluate("0")
        return [event["params"] for event in self.events if event["method"] == method]

    def requests(self) -> list[str]:
        return [event["request"]["url"] for event in self.reported("Network.requestWillBeSent")]

    def problems(self) -> list[str]:
        """Uncaught exceptions, failed requests, and what the content security policy has refused."""
        thrown = [event["exceptionDetails"] for event in self.reported("Runtime.exceptionThrown")]
        logged = [event["entry"] for event in self.reported("Log.entryAdded")]
        return ([details.get("exception", {}).get("description", details["text"]) for details in thrown] +
                [f"{entry['text']} {entry.get('url', '')}" for entry in logged if entry["level"] == "error"])

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        self.process.wait(TIMEOUT)
        os.close(self.commands)
        os.close(self.answers)
