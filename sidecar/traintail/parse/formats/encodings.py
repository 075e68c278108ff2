"""JSON, terminals, forums and Ray change a message in these ways, which the parser undoes.

The block scan sees a line before that is done, so it finds such a line by the change itself.
"""

from traintail.parse.formats.format import Format, Table

JSON_ESCAPES = Table(
    Format(r"\\u00[0-7]|\\u[0-9a-fA-F]{4}\\u", r'{"message": "Key\u0045rror: 7"}', digits_matter=True)
)
# Colour codes are left as text when pasting loses their escape byte. Each use of colour ends with this one.
COLOUR_RESETS = Table(Format(r"\[0m", "[31mKeyError[0m: 7"))
COLOUR_CODE = r"(?:\^\[|[\ufffd\u241b]|\\x1b|\\033|#033)?\[[\d;]{1,12}m"
PLAIN_QUOTES = {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'}
TYPESET_QUOTES = Table(Format("|".join(PLAIN_QUOTES), "failed: OSError(\u2018slow\u2019)"))
# rsyslog, logfmt and `repr` keep a traceback in one line, with an escape for each line feed.
ESCAPED_LINE_FEEDS = Table(
    Format(
        r"\(most recent call last\):(?P<feed>#012|(?:\\r)?\\n)",
        r'msg="Traceback (most recent call last):\nKeyError: 7"',
        "Traceback (most recent call last):#012KeyError: 7",
        digits_matter=True,
    ),
    scanned=False,
)
# Markdown and pytest mark an exception's line.
EMPHASIS = Table(
    Format(
        r"(?:[*`]{1,3}|E {3,})(?P<type>[\w.]+(?:Error|Exception)|Traceback .*)[*`]*(?P<rest>:.*?)[*`]*$",
        "**KeyError**: 7",
    ),
)
# Ray prints a line that many workers wrote only once.
REPEAT_COUNTS = Table(
    Format(
        r"\[repeated (?P<count>\d{1,6})x across cluster\]",
        "WARNING: slow disk [repeated 7x across cluster]",
        digits_matter=True,
    ),
    scanned=False,
)
