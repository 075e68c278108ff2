"""Runtimes and launchers put these prefixes before each line. They stack: ` 1: [default0]:[rank8]: text`."""

from traintail.parse.formats.format import Format, Table

STAMP = r"\d++-\d++-\d++[T ]\d++:\d++:\d++(?:[.,]\d++)?(?:Z|[+-]\d++(?::\d++)?)?"
_GITLAB = r"(?<=Z) \d\d[OE]"
# Each of these comes at most once and in this order, before any launcher's prefix.
LINE_START = (
    r"(?: {0,4}\d{1,6}\. |> )?"  # The line was pasted with its number, or quoted.
    r"(?:kern  :[a-z ]{6}: )?"  # dmesg --decode
    r"(?:[^\t]{1,100}+\t[^\t]{1,200}+\t(?=\d++-))?"  # `gh run view --log` gives the job and the step.
    r"(?:<\d++>1 )?"  # RFC 5424
    r"(?P<pod>\[pod/[^\]]{1,300}\] )?"
    rf"(?:\[?(?P<stamp>{STAMP})\]?(?: (?P<pipe>stdout|stderr) [PF]|:(?= \[)|{_GITLAB})?(?:[ \t]|$))?"
)
_HOST = (
    r"(?!python|slurmstepd|mlx\d|pip\d|h\dpy|s\d[:a-z]|collect\d|cc\d|urllib|boto|cv\d:|fp\d|bf\d\d|top\d"
    r"|epoch|step|iter|layer)"
    r"(?:[a-z][a-z.-]{0,40}+\d[a-z\d.-]{0,60}+(?<!error)|\d+\.\d+\.\d+\.\d+|localhost)"
)
_NOT_STACKED = r"(?<!\]:)"
SYSLOG_STAMP = r"[A-Z][a-z]{2} +\d++ \d++:\d++:\d[.\d]*+"

# A pattern may name `rank`, `task`, `local` (a local rank after any letters), `pipe`, `process` and `node`.
LAUNCHERS = Table(
    Format(r"\[rank(?P<rank>\d{1,6})\]: ?", "[rank3]: hello", split_before=_NOT_STACKED),
    Format(r" {0,5}(?:P\d+ +)?(?P<task>\d{1,6}):(?: |$)", "  3: hello"),  # srun --label
    # torchrun --tee
    Format(r"\[(?P<local>default\d{1,6})\]:(?=.)", "[default2]:hello", split_before=_NOT_STACKED),
    Format(r"\[(?P<local>(?:trainer|worker|main)\d{1,6}|\d{1,3})\]:(?=.)", "[worker2]:hello", "[2]:hello"),
    # Open MPI and Horovod
    Format(r"\[(?:\d+,)?(?P<rank>\d{1,6})\]<(?P<pipe>std(?:out|err))>:", "[1,5]<stderr>:hi", split_before=""),
    Format(
        r"\((?P<process>(?:[\w.:<>#-]{1,80}(?:\[\w+\])? ){0,3}pid=\d+|raylet)(?:, ip=(?P<node>[\d.]+))?\) ",
        "(RayTrainWorker pid=12, ip=10.0.0.2) hello",
    ),
    Format(rf"(?P<node>{_HOST})(?: (?P<task>\d{{1,6}}))?: ", "gpu-07: hello", "x30c0 4: hello"),  # pdsh, PALS
    Format(r"(?P<process>[\w.-]{1,60}[_-]\d+) {1,20}\| ", "trainer-1  | hello"),  # Docker Compose
    Format(r"\[pod/(?P<process>[^\]]{1,300})\] ", "[pod/gpt-0/pytorch] hello"),  # kubectl logs --prefix
    # journalctl and syslog. An ISO date has been stripped already, and the kernel's lines name no process.
    Format(
        rf"(?:{SYSLOG_STAMP} )?(?P<node>[A-Za-z][\w.-]{{0,252}}+) "
        r"(?P<process>[\w.@/-]{1,60}+\[\d++\]):(?: |$)",
        "May  1 10:00:00 gpu-07 python[4711]: hello",
        "gpu-07 python[4711]: hello",
    ),
    Format(
        rf"{SYSLOG_STAMP} (?P<node>[A-Za-z][\w.-]{{0,252}}+) "
        r"(?!kernel|slurm|srun)(?P<process>[\w.@/-]++):(?: |$)",
        "May  1 10:00:00 gpu-07 train: hello",
    ),
    Format(
        r"(?P<node>[A-Za-z][\w.-]*+) (?P<process>[\w.@/-]++ \d++) - -(?: |$)", "gpu-07 train 4711 - - hello"
    ),
    # stern, for the pods of a training operator
    Format(
        r"(?P<process>[a-z][a-z\d-]*-(?:master|worker)-\d++ (?:pytorch|tensorflow))(?: |$)",
        "gpt-worker-0 pytorch hi",
    ),
    Format(r'(?P<process>\{(?>(?:\w++="[^"]*+",? ?)*)\})(?: |$)', '{pod="gpt-0", app="gpt"} hello'),  # logcli
    scanned=False,
)
