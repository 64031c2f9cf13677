"""The page is tried in a real browser, with real keys and clicks."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest

from cgsearch.reports.saving import render

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
KEYS = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowDown": 40}


class Browser:
    """Speaks the DevTools protocol over a pipe: JSON messages that each end in a zero byte."""

    def __init__(self, process):
        self.process, self.session = process, {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", **target, flatten=True)

    def send(self, method, **params):
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode())
        self.process.stdin.write(b"\0")
        self.process.stdin.flush()
        reply = {}
        while "id" not in reply:
            reply = json.loads(b"".join(iter(lambda: self.process.stdout.read(1) or b"\0", b"\0")))
        return reply["result"]

    def open(self, path, width=1200, scripts=True):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.send("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.send("Page.navigate", url=path.as_uri())
        while self.value("[location.href, document.readyState]") != [path.as_uri(), "complete"]:
            time.sleep(0.02)

    def value(self, expression):
        return self.send("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]

    def shown(self, selector, of="part.textContent"):
        parts = f"[...document.querySelectorAll({selector!r})].filter(part => part.getClientRects().length)"
        return self.value(f"{parts}.map(part => {of})")

    def press(self, *keys):
        for key in keys:
            for event in "keyDown", "keyUp":
                text = "\r" * (key == "Enter")
                self.send("Input.dispatchKeyEvent", type=event, key=key, text=text, windowsVirtualKeyCode=KEYS[key])

    def click(self, selector):
        box = self.shown(selector, "part.getBoundingClientRect().toJSON()")[0]
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for event in "mousePressed", "mouseReleased":
            self.send("Input.dispatchMouseEvent", type=event, **place, button="left", clickCount=1)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]
    piped = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *command]
    with subprocess.Popen(piped, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()


@pytest.fixture
def page(odd_result, tmp_path):
    odd_result.save(tmp_path / "report.html")
    return tmp_path / "report.html"


def test_the_report_tells_everything_and_refers_to_nothing_outside(result):
    page = render(result.record, ".html").decode()
    for told in "the size of its error depends on h", "Dropped 3 rows", "12.7", "10 resamples", "90 graphs":
        assert told in page
    assert "<h1>trial.csv</h1>" in page
    assert all(target.startswith("#") for target in re.findall(r'(?:href|src)="([^"]*)', page))
    assert not re.search(r"url\(|@import", page)


@pytest.mark.parametrize(("width", "scripts"), [(1200, True), (360, True), (360, False)])
def test_the_page_reads_with_its_names_intact(browser, page, odd_result, width, scripts):
    browser.open(page, width, scripts)
    assert browser.shown(".node text") == list(odd_result.graph.nodes)
    assert len(browser.shown(".edges a")) == len(browser.shown(".card")) == len(odd_result.edges)
    assert browser.shown(".card .line", "part.getTotalLength() > 0") == [True]
    assert len(browser.shown("#controls")) == scripts
    assert browser.value("document.querySelectorAll('script, b').length") == 1
    assert browser.value("performance.getEntriesByType('resource').length") == 0
    assert browser.value("document.documentElement.scrollWidth") <= width
    for font in "", "14px serif", "14px monospace", "bold 18px sans-serif":
        room = "part.firstChild.getBBox().width - part.lastChild.getBBox().width"
        assert min(browser.shown(".node", f"(part.lastChild.style.font = {font!r}, {room})")) >= 0


def test_the_keyboard_filters_edges_and_opens_one(browser, page, odd_result):
    a, b, _, d, *_ = odd_result.graph.nodes
    browser.open(page)
    browser.press("Tab", "ArrowDown")
    assert browser.shown(".edges a") == [f"{a} -> {d}", f"{a} -> {b}"]
    assert (len(browser.shown(".edge")), len(browser.shown(".node.faded"))) == (2, 5)
    browser.press("Home", "Tab", "End")
    assert browser.shown("#shown") == ["Showing 2 of 7 edges."]
    browser.press("Tab", "Tab", "Enter")
    assert browser.shown("dialog h3") == [f"{a} -> {b}"]
    assert browser.shown("dialog .line") and not browser.shown("dialog b")
    browser.press("Escape")
    assert not browser.shown("dialog")


def test_a_click_picks_an_edge_or_a_node(browser, result, tmp_path):
    result.save(tmp_path / "report.html", around="g")
    browser.open(tmp_path / "report.html")
    assert browser.shown(".edges a") == ["c -?> g", "g -?- h"]
    browser.click(".edge.n2.n6 text")
    assert "g -> c (30%); no edge (10%)" in browser.shown("dialog dd")
    browser.click("dialog button")
    browser.click(".node.n4")
    assert browser.shown(".edges a") == ["d -- e", "e -- f"]


def test_long_names_push_nothing_off_a_phone(browser, named_result, tmp_path):
    record = named_result([letter * 90 for letter in "abcdefgh"]).record
    record = record.model_copy(update={"name": "w" * 200, "bootstrap": None})
    (tmp_path / "report.html").write_bytes(render(record, ".html"))
    browser.open(tmp_path / "report.html", 375)
    assert browser.value("document.documentElement.scrollWidth") <= 375
    assert max(browser.shown("h1, .edges", "part.getBoundingClientRect().right")) <= 375
