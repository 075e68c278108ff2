"""Loops over bytes, in Cython. They decide nothing about a log's meaning, and only make reading quicker."""

from importlib.util import find_spec

MODULES = ("clocks", "cursor", "escapes", "hits", "layouts", "shapes", "stacks", "steps")
IS_BUILT = all(find_spec(f"{__name__}.{module}") for module in MODULES)
