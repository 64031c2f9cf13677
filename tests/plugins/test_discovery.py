"""Plugins are found through real entry points, and a broken one stops no other."""

import sys

import pytest
from click.testing import CliRunner

from cgsearch import UserError
from cgsearch.cli import main
from cgsearch.registry import resolve
from cgsearch.registry.catalogue import catalogue

SOUND = """
import cgsearch

class Part(cgsearch.Space):
    name = "NAME"

@cgsearch.hookimpl
def cgsearch_spaces():
    return {"NAME": Part}
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay a package out as an installer would. All give their entry point the same name."""

    def install(package, source, name=None):
        (tmp_path / f"{package}.py").write_text(source.replace("NAME", name or package))
        (info := tmp_path / f"{package}-1.2.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[cgsearch]\nplugin = {package}\n")
        monkeypatch.syspath_prepend(tmp_path)
        catalogue.cache_clear()

    yield install
    for module in tmp_path.glob("*.py"):
        sys.modules.pop(module.stem, None)
    catalogue.cache_clear()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent_library", "No module named 'absent_library'"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        (SOUND.replace("@cgsearch.hookimpl", ""), "no function marked @cgsearch.hookimpl"),
        (SOUND.replace("cgsearch_spaces", "cgsearch_space"), "unknown hook 'cgsearch_space'"),
        (SOUND.replace('{"NAME": Part}', "[Part]"), "must return a dict"),
        (SOUND.replace('{"NAME": Part}', "{1: Part}"), "must return a dict"),
        (SOUND.replace('return {"NAME": Part}', "pass"), "must return a dict"),
        (SOUND.replace('{"NAME": Part}', "1 / 0"), "ZeroDivisionError"),
        (SOUND.replace(": Part}", ': "absent_module:Part"}'), "No module named 'absent_module'"),
        (SOUND.replace("cgsearch.Space", "cgsearch.Score"), "subclass of cgsearch.Space"),
        (SOUND.replace('name = "NAME"', "pass"), "must set `name = 'broken'`"),
    ],
    ids=lambda text: text if "\n" not in text else "",
)
def test_a_broken_plugin_is_named_and_the_others_work(install, caplog, source, cause):
    install("broken", source)
    install("sound", SOUND)
    listing = CliRunner().invoke(main, ["plugins"], catch_exceptions=False)
    assert listing.exit_code == 0 and "sound (sound 1.2)" in listing.stdout
    assert cause in caplog.text + listing.stderr
    assert [resolve("space", name).name for name in ("sound", "cg")] == ["sound", "cg"]
    with pytest.raises(UserError) as error:
        resolve("space", "broken")
    assert cause in str(error.value)


def test_no_plugin_takes_over_a_name(install):
    install("second", SOUND, name="twin")
    install("first", SOUND, name="twin")
    install("anarchist", SOUND, name="cg")
    assert type(resolve("space", "cg")).__module__.startswith("cgsearch.")
    assert type(resolve("space", "twin")).__module__ == "first"
    assert catalogue().failures == [
        "The space 'cg' from anarchist is left out: cgsearch has that name.",
        "The space 'twin' from second is left out: first has that name.",
    ]
