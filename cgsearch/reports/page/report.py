"""A result as one page of HTML, with nothing to fetch; and as a notebook shows it."""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cgsearch.inference.record import Record
from cgsearch.reports import legend, notes, summary
from cgsearch.reports.focus import Focus, arranged
from cgsearch.reports.page import charts
from cgsearch.reports.page.cards import cards
from cgsearch.reports.pictures.scene import compose
from cgsearch.reports.pictures.shapes import Scene
from cgsearch.reports.pictures.svg import to_svg
from cgsearch.reports.text import to_text
from cgsearch.wording import printable, shortened


def to_html(record: Record, scene: Scene, focus: Focus) -> str:
    """The page holds every edge, and its controls start at the focus. Its policy lets only its own script run."""
    pages = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    script = files(__package__).joinpath("report.js").read_text("utf-8")
    return pages.get_template("report.html").render(
        record=record,
        whole=arranged(record),
        cards=list(cards(record)),
        focus=focus,
        picture=Markup(to_svg(scene)),
        width=scene.size.real,
        script=Markup(script),
        digest=b64encode(sha256(script.encode()).digest()).decode(),
        legend=legend,
        notes=notes,
        summary=summary,
        charts=charts,
        setting=_setting,
        shortened=shortened,
    )


def to_notebook(record: Record) -> str:
    """An image and preformatted text: these survive in an untrusted notebook, and MathJax leaves them alone."""
    picture = b64encode(to_svg(compose(record)).encode()).decode()
    image = f'<img alt="Causal graph" style="max-width: 100%" src="data:image/svg+xml;base64,{picture}">'
    return f"{image}<pre>{escape(to_text(record))}</pre>"


def _setting(value: Any) -> str:
    """A part as `name (setting = value, ...)`, and anything else as JSON."""
    if isinstance(value, dict) and "name" in value:
        rest = ", ".join(f"{key} = {_setting(own)}" for key, own in value.items() if key != "name")
        return f"{value['name']} ({rest})" if rest else str(value["name"])
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
