"""`python -m traintail.compiled` says whether this install is compiled, and fails if it is not."""

import sys
from importlib.util import find_spec

from traintail import compiled

if not compiled.IS_BUILT:
    sys.exit("not compiled: install it again with a C compiler and Python's headers at hand")
if not find_spec(f"{compiled.__name__}.hot__mypyc"):
    sys.exit("partly compiled: this is an editable install, or mypyc failed (`pip install -v .` shows why)")
print("compiled")
