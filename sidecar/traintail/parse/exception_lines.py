"""The kinds of line that a traceback is made of."""

import re

_NAME = r"(?:[A-Za-z_][\w<>]*\.)*"
SURE_TYPE = (
    rf"{_NAME}(?:[A-Z_]\w*)?(?:(?<=\w)Error|Exception(?:Group)?|Interrupt|SystemExit|StopIteration|NotMet)"
    rf"|{_NAME}(?<=\.)(?:error|Error|gaierror|timeout)"
)
# Each such type holds one of these.
SURE_TYPE_WORDS = (b"rror", b"Exception", b"Interrupt", b"Exit", b"Iteration", b"NotMet", b"timeout")
# Python prints the type and a colon; TensorFlow 1 and Ray put something in brackets between them.
_ENDING = r"(?:\((?P<inner>[\w.]+)\)| \(see above for traceback\))?(?::(?: +(?P<message>.*)|$)|$)"
_IS_ENDED = r"(?=[\w<>.]++(?:[(:]|$| \(see))"  # Most lines fail this, far sooner than they would a type.
SURE_EXCEPTION = re.compile(rf"{_IS_ENDED}(?P<type>{SURE_TYPE}){_ENDING}")
# Only in the exception's place, since `Loss: 0.3` has this form too.
POSSIBLE_EXCEPTION = re.compile(
    rf"(?P<type>{_NAME}(?:_?[A-Z]+[a-z\d]+[A-Z]\w*|(?<=\.)\w+|[A-Z]{{2,}}[a-z]{{2,}}|Error|Empty|Full)){_ENDING}"
)
# An exception quoted in a line, or with a type that may as well be a logger's name.
_MENTIONS_EXCEPTION = re.compile(
    r"^(?:[a-z_]\w*\.)+(?<=[a-z_]\.)[A-Z]\w{3,}: |(?<=[A-Za-z_.])(?:Error|Exception)(?:[*`]*: |\([\"'])"
)
NESTED_EXCEPTION = re.compile(rf"(?:\(\d\) )?(?:(?:UNKNOWN|Unknown|INVALID_ARGUMENT|Invalid argument): +)?"
                              rf"{_IS_ENDED}(?=(?:{SURE_TYPE}): )")  # fmt: skip

HEADER = re.compile(
    r"(?:Original |Exception Group |traceback +: |[\w.]{1,80} +|╭─* ?|\+-+ )?"
    r"Traceback \((?:most recent call|innermost) last\)"
)
FRAME = re.compile(r'File "(?P<file>[^"]*+)", line (?P<line>\d+)(?:,? in (?P<function>\S+))?')
# IPython's and Rich's.
LOOSE_FRAME = re.compile(
    r"(?:File )?(?P<file>(?:[A-Za-z]:(?=\\))?[^\s:]{0,500}?(?:\.py\w?|>))(?::(?P<line>\d+),?)?"
    r" in (?P<function>\S+)"
    r"|(?:Cell|Input) In ?\[\d+\]"
)
CHAIN = ("During handling of the above exception", "The above exception was the direct cause")
_DEFINED_AT = re.compile(r".{0,200} defined at\b")
_SIDE_STACK = re.compile(
    r"Caused by op |Original stack trace for|Detected at node|in user code:"
    r"|Errors may have originated from|Input Source operations|Exception raised from"
    r"|(?:Current thread|Thread) 0x|Stack trace(?: returned|:)|Function call stack|\*\*\* Check failure"
)
NATIVE_FRAME = re.compile(r"frame #\d+:|\[bt\] \(|@ +0x|#\d+ +0x|\d+ +(?:paddle|phi|std|void|egr)\b")
WARNING = re.compile(
    r"(?:(?:\S{1,500}?|<[^>]{1,80}>):\d+: )?((?:[A-Z]\w*)?Warning(?<!^Warning): ?.*|\w*Warning:.*)"
)

# An exception whose message holds another's traceback.
WRAPS_ANOTHER = re.compile(
    r"Caught \w+ in |Process \d+ terminated with the following error|RayTaskError|RemoteTraceback"
    r"|in user code:|in converted code:|ray::"
    r"|Traceback \(most recent|The actor died because of an error raised"
)
BOILERPLATE = re.compile(
    r"Graph execution error:$|\d+ root error\(s\) found\.$|Node: '"
    r'|\d+ (?:successful operations|derived errors)|"""$|```'
    r"|[-=_*─+ ]{8,}+\d*+[-=_*─+ ]*+$|[\^~ ]++$|╰"
)
_STANDARD_LIBRARY = re.compile(r"/lib(?:64)?/(?:python|runpy)")
_PROGRAM = re.compile(r"/bin/\w+$")


def frame_of(text: str) -> re.Match[str] | None:
    return FRAME.match(text) if text.startswith('File "') else None


def announces_a_side_stack(text: str) -> bool:
    """Of frames that say where an operation was defined, not where it failed."""
    return bool(_SIDE_STACK.match(text) or (" defined at" in text and _DEFINED_AT.match(text)))


def mentions_exception(text: str) -> bool:
    is_named = "Error" in text or "Exception" in text
    return bool(_MENTIONS_EXCEPTION.search(text) if is_named else _MENTIONS_EXCEPTION.match(text))


def is_users_file(path: str) -> bool:
    path = path.lower()
    folders = path.replace("\\", "/")
    if "-packages/" in folders or ("/lib" in folders and _STANDARD_LIBRARY.search(folders)):
        return False
    if path.startswith("<") and not path.startswith("<ipython"):
        return False
    return path.endswith(".py") or not (path.endswith(".pyx") or _PROGRAM.search(path))
