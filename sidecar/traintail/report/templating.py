"""This module sets up the templates, filters and style that the page and the HTML report share."""

import re
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from traintail import __version__
from traintail.phrases import counted
from traintail.report import formats
from traintail.report.excerpt import excerpt
from traintail.store.queries import rfc3339

_HERE = Path(__file__).parent


def make_environment(*more_folders: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([*more_folders, _HERE / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "age": formats.age,
        "checkpoint_before": formats.checkpoint_before,
        "condition": formats.condition,
        "cost": formats.cost,
        "counted": counted,
        "duration": formats.duration,
        "epoch": formats.epoch,
        "excerpt": excerpt,
        "figure": formats.figure,
        "gpu_hours": formats.gpu_hours,
        "number": "{:,}".format,
        "rank_ranges": formats.rank_ranges,
        "rfc3339": lambda time: time if isinstance(time, str) else rfc3339(time),
        "with_code": _with_code,
        "words": lambda name: name.replace("_", " ").replace("gpu", "GPU").replace("cuda", "CUDA"),
    }
    words = ("CONDITION_ADVICE", "CONDITIONS", "RETRY", "STATUSES", "WHO_ACTS")
    environment.globals |= {name: getattr(formats, name) for name in words} | {"version": __version__}
    return environment


def _with_code(advice: str) -> Markup:
    """Turn the commands that advice puts between backticks into `<code>` elements."""
    parts = re.split(r"`([^`]+)`", advice)
    return Markup().join(Markup("<code>%s</code>") % x if index % 2 else x for index, x in enumerate(parts))


def style_sheet(more_files: Sequence[Path] = ()) -> str:
    return "".join(file.read_text("utf-8") for file in [*sorted(_HERE.glob("static/*.css")), *more_files])
