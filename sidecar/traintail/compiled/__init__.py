"""Loops over bytes, in Cython. They only make reading quicker: without them the results are the same."""

from importlib.util import find_spec

MODULES = ("clocks", "cursor", "escapes", "hits", "layouts", "shapes", "stacks", "steps")
IS_BUILT = all(find_spec(f"{__name__}.{module}") for module in MODULES)
