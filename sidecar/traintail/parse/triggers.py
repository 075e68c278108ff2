"""What a line must hold for the parser to make anything of it when no rule's text is in it.

These are Vectorscan patterns over whole blocks. Tests hold them to the path that reads every line.
One with no two literal bytes in a row slows the whole scan by a tenth, so such classes are spelt out.
"""

import string

from traintail.parse.milestones import MILESTONES

TRIGGERS = (
    *(form for forms in MILESTONES.values() for form in forms),
    r"Traceback \(",
    r'File \\?"',
    r"[A-Za-z_.](Error|Exception|Interrupt|NotMet)(Group)?([*`]*:|\n|[(\[]| \(see|[ \t]+\n|\\n|\")",
    r"[^A-Za-z_](Error|Exception)(Group)?(:|\n| *\])",
    r"SystemExit|StopIteration|[a-z_2]\.(error|gaierror|timeout)(:|\n)",
    *(rf"[a-z_]\.{letter}\w\w\w+: " for letter in string.ascii_uppercase),
    r"\\u[0-9a-f]{4}\\u",  # JSON has hidden text from the needles.
    r"WARN|ERROR|CRITICAL|FATAL",
    r"[Ww]arn(ing)?(:| *\]|\")",
    r"[^a-z_](error|[Ff]atal|critical)(:| *\]|\")",
    r"Fatal (Python )?[Ee]rror",
    *(rf"{level}{digit}\d* \d+:\d" for level in "WEF" for digit in string.digits),
    r"[WEF]20\d{6} \d",
    *(rf"[^A-Za-z0-9]{level} [\w/.+-]+:\d+\]" for level in "WEFC"),
    r"\[[WEF]\d+ \d|\[(NeMo )?[WE] \d|\d [WEC] \d+ \d+\]",
    r"terminate called|what\(\): |libc\+\+abi",
    r"Exception ignored |Logging error|Error in atexit",
    r"Root Cause|Failures:|host +: |\(local_rank|exitcode *: ",
)
