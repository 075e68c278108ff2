"""This script compiles the reader for speed. Where that fails, the package installs as plain Python."""

import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("sidecar/traintail")
# mypyc compiles these modules as they are. It drops the types of fields, so they can hold no msgspec struct.
HOT_MODULES = {
    "parse": "assembler clocks headers lines milestones progress record splitting traceback_lines tracebacks",
    "classify": "classifier fingerprint matcher redact",
    "reader": "block block_reader collector conditions counters cursor line_cache progress_lines "
    "progress_tracker recovery steady_stretches step_windows",
}


def byte_loops() -> list[Extension]:
    return [
        Extension(f"traintail.compiled.{source.stem}", [str(source)], extra_compile_args=["-O3", "-g0"])
        for source in sorted(PACKAGE.glob("compiled/*.pyx"))
    ]


def hot_modules() -> list[Extension]:
    """Return the mypyc extensions, or none for an editable install, where they would hide source changes."""
    if "bdist_wheel" not in sys.argv:
        return []
    files = [f"{PACKAGE}/{part}/{name}.py" for part, names in HOT_MODULES.items() for name in names.split()]
    options = ["--config-file=", "--no-site-packages", "--ignore-missing-imports", "--follow-imports=silent"]
    try:
        from mypyc.build import mypycify

        return mypycify(
            [*options, *files], opt_level="2", debug_level="0", group_name="traintail.compiled.hot"
        )
    except (ImportError, SystemExit):
        print("traintail: mypyc failed, so reading will be slower", file=sys.stderr)
        return []


class AllOrNothing(build_ext):
    """This builds all extensions or none, because the modules need each other."""

    def run(self) -> None:
        self._remove_built()  # An earlier build's modules would hide newer source.
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            self.warn(f"traintail is not compiled, so reading will be slower: {error}")
            self._remove_built()
            self.extensions = []

    def _remove_built(self) -> None:
        in_place = PACKAGE.glob("compiled/*.so") if self.editable_mode else []
        for built in [*Path(self.build_lib).rglob("*.so"), *in_place]:
            built.unlink()


setup(ext_modules=byte_loops() + hot_modules(), cmdclass={"build_ext": AllOrNothing})
