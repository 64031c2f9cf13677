"""Runs the examples of the manual. Each page runs from top to bottom, in a folder with examples/ and experiments/.

- A `python` block is executed, and a `pycon` block is a doctest. A page has one namespace.
- In an `sh` block, the `cgsearch` commands run. On a page that writes a package, so do `pip install` and `pytest`.
- A `console` block is a command and its output. Numbers and the order of lines may differ, and `...` omits lines.
- A block with `title="NAME"` is written to that file.
- A block does not run if it mentions Ray, or follows the comment `<!-- not run: why -->`.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import cgsearch
from cgsearch.cli import COMMANDS, main
from cgsearch.registry.catalogue import catalogue

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r'(?P<skipped><!-- not run.*\n+)?^```(?P<language>\w*)(?: title="(?P<file>.+)")?\n(?P<text>(?s:.*?))^```$', re.M
)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for shipped in ("examples", "experiments"):
        shutil.copytree(ROOT / shipped, tmp_path / shipped)
    monkeypatch.chdir(tmp_path)
    (site := tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    yield
    catalogue.cache_clear()


def run(line):
    """Run a command if it is one of ours, and return what it printed."""
    program, *arguments = shlex.split(line, comments=True) or [""]
    if program == "cgsearch":
        outcome = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert outcome.exit_code == 0, f"{line}\n{outcome.output}"
        return outcome.output
    if program in ("pip", "pytest") and Path("pyproject.toml").exists():
        if program == "pip":
            arguments += ["--target=site", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
        done = subprocess.run([sys.executable, "-m", program, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        catalogue.cache_clear()
    return ""


def masked(text):
    lines = [" ".join(re.sub(r"-?\d[\d,.]*", "0", line).split()) for line in text.splitlines()]
    return {line for line in lines if line}


def check_transcript(text):
    for entry in re.split(r"^\$ ", text, flags=re.M)[1:]:
        line, _, shown = entry.partition("\n")
        if line.startswith("cgsearch"):
            printed, expected = masked(run(line)), masked(shown)
            assert expected - {"..."} <= printed if "..." in expected else expected == printed


@every_page
def test_examples_run(page, folder):
    namespace = {"__name__": "page"}
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        language, text = block["language"], block["text"].replace("\\\n", "")
        if block["skipped"] or re.search(r"\bray\b", text, re.I):
            continue
        if block["file"]:
            Path(block["file"]).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, namespace, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert not runner.run(example, clear_globs=False).failed
            namespace |= example.globs
        elif language == "console":
            check_transcript(text)
        elif language in ("sh", "bash"):
            for line in text.splitlines():
                run(line)


@every_page
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_names_every_option_command_part_and_public_name():
    reference, parts, plugins = (
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("reference.md", "parts.md", "plugins.md")
    )
    built_in = [name for kind in catalogue().offers.values() for name in kind if kind[name].package == "cgsearch"]
    assert [name for name in cgsearch.Settings.model_fields if f"`{name}`" not in reference] == []
    assert [name for name in COMMANDS if f"`cgsearch {name}" not in reference] == []
    assert [name for name in built_in if f"`{name}`" not in parts] == []
    assert [name for name in cgsearch.__all__ if not re.search(rf"`@?{name}\b", reference + plugins)] == []
