"""How long Chromium takes to draw each page of the console, and two of Puppetboard's."""

import statistics
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

from large_fleet import NODES, ROLES
from puppetboard_queries import NODE
from rig import needs
from rig.browser import Browser
from rig.servers import start_console, start_puppetboard, stop_server

PEER_RUNS = 2
# From the start of the navigation until the frame after `ready` has become true.
DRAWN = """new Promise(drawn => {{
  const poll = () => {ready} ? requestAnimationFrame(() => setTimeout(() => drawn(performance.now())))
                             : setTimeout(poll, 2)
  poll()
}})"""
CONSOLE_READY = "document.querySelector('#page') && view.getAttribute('aria-busy') == 'false'"
PEER_READY = "!$.active"
# Each with the fewest rows that it must have. PuppetDB keeps from it the metrics that an overview of `*` needs.
PEER_PAGES = {"overview": ("/production/", NODES // ROLES), "nodes": ("/*/nodes", NODES)}

PAGES = {
    "overview": "",
    "nodes": "nodes",
    "nodes, sorted by a fact": "nodes?columns=os.name,networking.fqdn&sort=facts.networking.fqdn",
    "failures": "failures",
    "changes in every run": "failures?kind=recurring",
    "corrected drift": "failures?kind=corrective",
    "a node": f"node?name={NODE}",
    "its facts": f"node/facts?name={NODE}",
    "its resources": f"node/resources?name={NODE}",
    "facts": "facts",
    "a fact's spread": "fact?path=os.release.major",
    "classes": "classes",
    "query": "query?" + urlencode({"query": "inventory[certname, facts.role] { facts.os.release.major = '11' }"}),
}


def drawing_time(browser: Browser, url: str, ready: str) -> float:
    """In ms, for a new document."""
    browser.open("about:blank")
    browser.open(url)
    return float(browser.evaluate(DRAWN.format(ready=ready)))


def peer_times(browser: Browser, root: Path) -> dict[str, float]:
    settings = {"PUPPETDB_HOST": "127.0.0.1", "PUPPETDB_PORT": 8080}
    process, url = start_puppetboard(needs.install_puppetboard(), settings, root / "puppetboard.log")
    try:
        times = {}
        for name, (path, rows) in PEER_PAGES.items():
            times[name] = min(drawing_time(browser, url + path, PEER_READY) for _ in range(PEER_RUNS))
            if browser.evaluate("document.querySelectorAll('tbody > tr').length") < rows:
                sys.exit(f"Puppetboard's {name} lacks nodes: {(root / 'puppetboard.log').read_text()[-2000:]}")
        return times
    finally:
        stop_server(process)


def console_times(browser: Browser, product: str, store: str, root: Path, runs: int) -> dict[str, float]:
    process, printed = start_console([product, "console", "--port=0", f"--store={store}", f"--confdir={root}/console",
                                      f"--vardir={root}/console"])
    url, _, fragment = printed.partition("#")
    try:
        drawing_time(browser, f"{url}node?name={NODE}#{fragment}", CONSOLE_READY)
        report = browser.evaluate("document.querySelector('a[href*=\"report?\"]').href").removeprefix(url)
        times = {}
        for name, path in (PAGES | {"a report": report}).items():
            times[name] = statistics.median(drawing_time(browser, url + path, CONSOLE_READY) for _ in range(runs))
            if problems := browser.problems():
                sys.exit(f"{name}: {problems}")
        return times
    finally:
        stop_server(process)


def compare_pages(product: str, stores: dict[str, str], root: Path, runs: int) -> None:
    browser = Browser()
    try:
        time.sleep(2)  # Chromium is busy for a moment after it starts.
        ours = {database: console_times(browser, product, store, root, runs) for database, store in stores.items()}
        browser.call("Network.setBlockedURLs", urls=["*fonts.googleapis.com*"])
        theirs = peer_times(browser, root)
    finally:
        browser.close()
    print(f"\nWall ms until a page is drawn: our median of {runs}, and Puppetboard's best of {PEER_RUNS}.")
    print(f"{'':<26}{'Puppetboard':>12}" + "".join(f"{database:>12}{'':>8}" for database in ours))
    for name in next(iter(ours.values())):
        line = f"{name:<26}{f'{theirs[name]:.0f}' if name in theirs else '':>12}"
        for times in ours.values():
            line += f"{times[name]:>12.0f}{f'{theirs[name] / times[name]:.0f}x' if name in theirs else '':>8}"
        print(line, flush=True)
