"""Runs the examples of the manual. Each page runs from top to bottom, in a folder with examples/ and experiments/.

- A `python` block is executed, and a `pycon` block is a doctest. A page has one namespace.
- In an `sh` block, the `cgsearch` commands run. On a page that writes a package, so do `pip install` and `pytest`.
- A `console` block is a command and its output, which a last line `...` cuts short. `make transcripts` rewrites these.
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
FIGURE = re.compile(r"(\d+\.\d+|\d+(?=%))")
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


def replayed(transcript):
    """The transcript with what its commands print now."""
    entries = []
    for entry in re.split(r"^\$ ", transcript, flags=re.M)[1:]:
        line, *shown = entry.splitlines()
        if line.startswith("cgsearch"):
            printed = run(line).splitlines()
            shown = [*printed[: len(shown) - 1], "..."] if shown[-1:] == ["..."] else printed
        entries += [f"$ {line}", *map(str.rstrip, shown)]
    return "\n".join(entries) + "\n"


def agree(shown, printed):
    """Word for word. A decimal or a percentage may be off by one in its last place, as processors round differently."""
    old, new = FIGURE.split(shown), FIGURE.split(printed)
    return old[::2] == new[::2] and all(
        abs(float(a) - float(b)) < 1.5 * 10 ** -len(a.partition(".")[2])
        for a, b in zip(old[1::2], new[1::2], strict=True)
    )


def test_a_stale_transcript_is_caught():
    shown = "6 edges\na -> b 93% +0.88\nb -> c 99% -0.61\n"
    assert agree(shown, shown.replace("93%", "94%").replace("0.88", "0.87"))
    for old, new in ("6", "7"), ("93%", "95%"), ("0.88", "0.86"), ("+", "-"), ("a -> b", "b -> a"), ("6 edges\n", ""):
        assert not agree(shown, shown.replace(old, new, 1))


@every_page
def test_examples_run(page, folder):
    namespace, source = {"__name__": "page"}, page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(source):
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
            fresh = replayed(text)
            if os.environ.get("REFRESH_TRANSCRIPTS"):
                page.write_text(source := source.replace(block["text"], fresh), encoding="utf-8")
            elif not agree(text, fresh):
                assert text == fresh, "The transcript is stale: run `make transcripts`."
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
