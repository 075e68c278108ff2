"""traintail tails training logs, names the cause of each failure, and exports it to Prometheus."""

TYPE_CHECKING = False  # Even `typing` would slow the import of this package.
if TYPE_CHECKING:
    from traintail.scanning.api import IncompleteScanError, Report, scan

__version__ = "0.2.0"
__all__ = ["IncompleteScanError", "Report", "__version__", "scan"]


def __getattr__(name: str) -> object:
    """Import the scanner only when it is asked for."""
    if name not in __all__:
        raise AttributeError(f"module 'traintail' has no attribute {name!r}")
    import importlib

    return getattr(importlib.import_module("traintail.scanning.api"), name)
