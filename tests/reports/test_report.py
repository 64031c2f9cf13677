import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest

from cgsearch.reports.saving import render

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]

# The report forbids scripts, so a page around it measures what the browser made of it.
PROBE = """<!DOCTYPE html><iframe src="report.html" width="1200" height="900"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  document.querySelector("pre").textContent = JSON.stringify({
    sections: all("h2").map(heading => heading.id),
    labels: all(".node text").map(text => text.textContent),
    spilling: ["", "14px serif", "14px monospace", "bold 18px sans-serif"].flatMap(font => all(".node").filter(node => {
      node.lastChild.style.font = font;
      return node.lastChild.getBBox().width > node.firstChild.getBBox().width;
    })).length,
    sources: all("td.source").map(cell => cell.innerText),
    curves: all(".chart .line").map(line => line.getTotalLength() > 0),
    injected: all("script, b").length,
    fetched: frames[0].performance.getEntriesByType("resource").length,
    overflow: page.documentElement.scrollWidth > 1200,
  });
};
</script>"""


def test_the_report_tells_everything_and_refers_to_nothing_outside(result):
    page = render(result.record, ".html").decode()
    for told in "the size of its error depends on h", "Dropped 3 rows", "12.7", "10 resamples", "90 graphs":
        assert told in page
    assert all(target.startswith("#") for target in re.findall(r'(?:href|src)="([^"]*)', page))
    assert not re.search(r"<script|url\(|@import", page)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_browser_shows_the_report_with_its_names_intact(odd_result, tmp_path):
    odd_result.save(tmp_path / "report.html")
    (tmp_path / "probe.html").write_text(PROBE)
    options = [*FLAGS, f"--user-data-dir={tmp_path}/profile", "--allow-file-access-from-files", "--dump-dom"]
    run = subprocess.run([CHROMIUM, *options, (tmp_path / "probe.html").as_uri()], capture_output=True, timeout=120)
    assert json.loads(unescape(re.search("<pre>(.*)</pre>", run.stdout.decode())[1])) == {
        "sections": ["edges", "bootstrap", "check", "fits", "runners-up", "search", "table"],
        "labels": list(odd_result.graph.nodes),
        "spilling": 0,
        "sources": list(odd_result.edges.source),
        "curves": [True] * 4,
        "injected": 0,
        "fetched": 0,
        "overflow": False,
    }
