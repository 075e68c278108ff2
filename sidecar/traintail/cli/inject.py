"""`traintail inject` adds the sidecar to a Kubernetes manifest."""

import logging
import sys
from typing import Annotated

from pydantic import Field

from traintail.config import POSITIONAL
from traintail.errors import UserError
from traintail.inject.options import SidecarOptions
from traintail.yaml_files import MAX_BYTES, read_small_file

logger = logging.getLogger(__name__)


class Options(SidecarOptions):
    """Prints a manifest with the sidecar added to its jobs, and says on standard error what it skipped."""

    manifest: Annotated[str, POSITIONAL] = Field(
        title="FILE", description="The manifest, or - for standard input."
    )


def main(options: Options) -> int:
    from traintail.inject.manifest import inject

    if options.manifest == "-":
        name, content = "standard input", sys.stdin.buffer.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UserError(f"{name}: larger than the limit of {MAX_BYTES >> 20} MiB")
    else:
        name, content = options.manifest, read_small_file(options.manifest)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{name}: is not UTF-8 text") from None
    sys.stdout.buffer.write(inject(text, name, options, logger.warning).encode())
    return 0
