"""Loggers put these headers before a message, and give its level in them."""

from traintail.parse.formats.format import Format, Levels, Table

DATE = r"\d++-\d++-\d++[ T]\d++:\d++:\d[.,\d]*"
# The level `notice` stands for a logger's INFO and DEBUG.
_LETTERS: Levels = {"notice": "I", "warning": "W", "error": "E|C", "fatal": "F"}
_GLOG: Levels = {**_LETTERS, "error": "E"}
_WORDS: Levels = {
    "notice": "DEBUG|INFO|NOTICE", "warning": "WARN(?:ING)?", "error": "ERROR|CRITICAL", "fatal": "FATAL",
}  # fmt: skip

# A pattern matches the whole header at the start of a line, once launchers' prefixes and a leading ISO date
# are stripped. The message is the rest of the line, unless the pattern names a `message`. It may also name
# the writer's `rank`.
HEADERS = Table(
    Format(
        rf"(?:{DATE}: )?<LEVEL> [\w/.+-]+:\d+\] ?",
        "2024-05-01 10:00:00.123456: W tensorflow/core/a.cc:7] slow disk",
        levels=_GLOG,
        split_before=r"(?=\d{4}-\d\d-\d\d )",
    ),
    Format(
        r"<LEVEL>\d+ [\d:.]+ +\d+ \S+?:\d+\] ?",
        "E0501 10:00:00.123456 1234 glog.cc:77] slow disk",
        levels=_GLOG,
        split_before=r"(?=.\d{4} \d\d:\d\d:\d\d\.)",
    ),
    Format(r"\[<LEVEL>(?:\d+ [\d:.]+)? \S+:\d+\] ?", "[W501 10:00:00.5 c10.cpp:12] slow disk", levels=_GLOG),
    Format(r"\[(?:NeMo )?<LEVEL> \d[^\]]{8,100}\] ?", "[NeMo W 2024-05-01 10:00:00 a:7] slow", levels=_GLOG),
    Format(
        r"<LEVEL> \d+ \d+\] (?:\(\w+\) )?\S+:\d+: ?",  # The date has been stripped as a prefix.
        "[2024-05-01 10:00:00,123 C 71 72] (raylet) node_manager.cc:30: slow disk",
        levels=_LETTERS,
    ),
    Format(
        r"(?:\[[^\]]{10,50}\] )?(?:\S+:\d+:\d+ \[\d+\] (?:\S+ )?|\S+:\d+ )(?P<message>NCCL <LEVEL>.*)",
        "gpu7:71:72 [0] misc/socket.cc:49 NCCL WARN slow link",
        "misc/socket.cc:49 NCCL WARN slow link",
        levels={"notice": "INFO", "warning": "WARN"},
    ),
    Format(
        r"\[<LEVEL>\] [\d:-]{19} \(PID:\d+, Device:-?\d+, RankID:-?\d+\) ",  # Ascend
        "[ERROR] 2024-05-01-10:00:00 (PID:71, Device:0, RankID:-1) slow disk",
        levels={"error": "ERROR"},
    ),
    Format(
        r"\[[\d.]+\] \[\S+ *:\d+ *\] +\S+ +(?P<message>UC[XC] +<LEVEL>.*)",
        "[1714557600.5] [gpu7:71 :0]  ib_md.c:30  UCX  ERROR slow link",
        levels={"warning": "WARN", "error": "ERROR", "fatal": "FATAL"},
    ),
    Format(
        rf"(?:{DATE}\t)?<LEVEL> \w+\.py:\d+ -- ",  # Ray's command line
        "2024-05-01 10:00:00,123\tERR cli.py:74 -- slow disk",
        levels={"error": "ERR"},
    ),
)

# Any other header is known by its level's word, where only fields such as a time and a name come before it.
LEVEL_WORDS = Table(
    Format(
        r"(?<![\w./=\"'-])<LEVEL>(?![\w/=\"']|\.\w)",
        "2024-05-01 10:00:00,123 - trainer - ERROR - slow disk",
        levels=_WORDS,
    ),
    Format(
        r"<LEVEL>:\w+:",
        "WARNING:root:slow disk",
        levels={"warning": "WARNING", "error": "ERROR"},
        split_before=r"(?<=[\d\]%])",
    ),
    Format(
        r"\[<LEVEL> *\]",
        "[2024-05-01 10:00:00.123] [warning] slow disk",
        levels={"notice": "[Ii]nfo", "warning": "warn|[Ww]arning", "error": "[Ee]rror|critical",
                "fatal": "[Ff]atal"},
    ),
)  # fmt: skip

_PROGRAM = r"(?:\*+ ?)?(?:(?:[\w./-]{1,60}: ){0,2}|NCCL )"
# A message with no header may still say what it is. The label stays part of the message.
SELF_LABELS = Table(
    Format(
        rf"{_PROGRAM}<LEVEL>:(?! *[-\d.e%]+$)",  # `error: 0.01` is a metric.
        "mount: error: slow disk",
        levels={"warning": "[Ww]arn(?:ing)?|WARN", "error": "[Ee]rror|[Ff]atal(?: Python)?(?: [Ee]rror)?"},
    ),
    Format(rf"{_PROGRAM}<LEVEL> ", "NCCL WARN slow link", levels={"warning": "WARN"}),
)

# A logger that writes a JSON object on each line uses one of each of these keys.
JSON_MESSAGE_KEYS = ("message", "msg", "event", "log", "text", "textPayload")
JSON_ERROR_KEYS = (
    "exc_info", "exception", "exc_text", "traceback", "stack_trace", "stacktrace", "error.stack_trace",
    "exception.stacktrace", "error",
)  # fmt: skip
JSON_LEVEL_KEYS = ("level", "levelname", "severity", "log.level", "lvl")
JSON_TIME_KEYS = ("time", "timestamp", "@timestamp", "ts", "asctime")
JSON_LEVELS: Levels = {"warning": "(?i:warn)", "error": "(?i:erro|crit)", "fatal": "(?i:fata)"}
JSON_FIELDS = Table(
    Format(
        rf'"(?:{"|".join(JSON_LEVEL_KEYS)})"\s*:\s*"<LEVEL>',
        '{"level": "Error", "message": "slow disk"}',
        '{"severity":"crit","msg":"slow disk"}',
        levels=JSON_LEVELS,
    ),
    Format(
        rf'"(?:{"|".join(JSON_ERROR_KEYS)})"\s*:\s*["\[{{]',
        '{"msg": "Warning", "error": "slow disk"}',
        '{"event": "fit", "exception": [{"exc_type": "OSError", "exc_value": "slow"}]}',
    ),
)
