"""This module defines the options that several commands share."""

from typing import TYPE_CHECKING

from pydantic import Field

from traintail.config import BaseOptions

if TYPE_CHECKING:
    from traintail.classify.classifier import Classifier

SAVED_PATHS = "Files, folders, globs, archives, exports of log services, or - for standard input."


class RuleOptions(BaseOptions):
    rules: list[str] = Field(
        [], title="PATH", description="A file or folder of your own rules. May be given more than once."
    )

    def classifier(self) -> "Classifier":
        from traintail.classify.loading import load_classifier

        return load_classifier(self.rules)
