"""These are the first lines of tracebacks, crashes and summaries, and the lines that can end them.

The patterns match at the start of a message. Lines that matter only inside an open traceback need no
prefilter, and are in parse/traceback_lines.py.
"""

from traintail.parse.formats.format import Format, Table

_MODULE = r"(?:[A-Za-z_][\w<>]*\.)"
EXCEPTION_TYPE = (
    rf"{_MODULE}*(?:[A-Z_]\w*Error"
    r"|(?:[A-Z_]\w*)?(?:Exception(?:Group)?|Interrupt|SystemExit|StopIteration|NotMet))"
    rf"|{_MODULE}+(?:error|Error|gaierror|timeout)"
)
# Python prints the type and a colon. TensorFlow 1 and Ray put something in brackets between them.
AFTER_TYPE = r"(?:\((?P<inner>[\w.]+)\)| \(see above for traceback\))?(?::(?: +(?P<message>.*)|$)|$)"
# Most lines fail this check far sooner than they would fail a type.
IS_A_TYPE = r"(?=[\w<>.]++(?:[(:]|$| \(see))"
_GLUED_TO_A_NUMBER = r"(?<=[\d\]%])"

TRACEBACK_HEADERS = Table(
    Format(
        r"Traceback \(most recent call last\):",
        "Traceback (most recent call last):",
        split_before=r"(?<!Original )(?<!C\+\+ )(?<!Group )(?<!traceback : )(?<!─ )",
    ),
    Format(
        r"(?:Original |Exception Group |traceback +: |-{0,100}[\w.]{1,80} +|╭─* ?|\+-+ )?"
        r"Traceback \((?:most recent call|innermost) last\)",
        "Original Traceback (most recent call last):",
        "KeyError          Traceback (most recent call last)",
        "------------KeyError Traceback (most recent call last)",
    ),
    Format(
        r"Traceback of where the remote call failed \(most recent call last\):",  # Monarch
        "Traceback of where the remote call failed (most recent call last):",
    ),
)
FRAMES = Table(
    Format(
        r'File "(?P<file>[^"]*+)", line (?P<line>\d+)(?:,? in (?P<function>\S+))?',
        'File "/work/train.py", line 80, in <module>',
        split_before="",
    ),
)
EXCEPTIONS = Table(
    Format(rf"{IS_A_TYPE}(?P<type>{EXCEPTION_TYPE}){AFTER_TYPE}", "KeyError: 'label'", "socket.timeout")
)
# These lines join two exceptions. The group `caused` says that the second was raised `from` the first.
CHAINS = Table(
    Format("During handling of the above", "During handling of the above exception", split_before=""),
    Format(
        "The above exception was the (?P<caused>direct)",
        "The above exception was the direct cause",
        split_before="",
    ),
    scanned=False,
)
# A process that prints one of these is dying, and the lines that follow say why.
NATIVE_CRASHES = Table(
    Format(
        r"terminate called after throwing an instance of '(?P<type>[^']{1,200})'",
        "terminate called after throwing an instance of 'c10::Error'",
    ),
    Format(r"what\(\): ", "what():  slow disk", split_before=r"(?<![\w.,:>] )(?<![a-z.>])"),
    Format("Fatal Python error: ", "Fatal Python error: Aborted", split_before=""),
    Format(r"Error in call to target '[^']{1,300}':$", "Error in call to target 'models.Net':"),  # Hydra
    Format(r"libc\+\+abi(?:\.dylib)?: terminating", "libc++abi: terminating due to uncaught exception"),
)
PYTHON_WARNINGS = Table(
    Format(r"(?:(?:\S{1,500}?|<[^>]{1,80}>):\d+: )?(?P<message>\w*Warning:.*)", "a.py:4: UserWarning: slow")
)
# Python or scikit-learn says that the traceback which follows does not end the process.
HARMLESS_LEAD_INS = Table(
    Format("Exception ignored ", "Exception ignored in: <function Loader.__del__ at 0x7f3a>"),
    Format("--- Logging error ---", "--- Logging error ---"),
    Format("Error in atexit", "Error in atexit._run_exitfuncs:"),
    Format(r"\d{1,6} fits failed with the following error", "4 fits failed with the following error:"),
)
# The traceback after this ends one thread. If that ends the process, the main thread has an error of its own.
THREAD_LEAD_INS = Table(Format(r"Exception in thread .{1,200}:$", "Exception in thread Uploader:"))
# The traceback after this ends the process, though it lacks the outermost frames that would show that.
FATAL_LEAD_INS = Table(
    Format("Error executing job with overrides: ", "Error executing job with overrides: ['seed=1']")  # Hydra
)
# A process ends after these errors: argparse's, one that says that it gives up, and an exception hook's.
FATAL_ERRORS = Table(
    Format(
        r"(?:\S+\.py|torchrun|deepspeed|accelerate|[\w-]+-(?:cli|train))(?: \S+)?: error: ",
        "train.py: error: no such flag",
    ),
    Format(
        r".{0,300}[,.;:] (?i:cannot continue|aborting|exiting)\W{0,3}$", "Shard 7 is missing, cannot continue"
    ),
    Format(r"Uncaught \w+Error: ", "ERROR:root:Uncaught KeyError: 'label'"),
    scanned=False,
)
# torchrun ends with a table of the workers that failed.
SUMMARY_SECTIONS = Table(
    Format(r"(?P<root>)Root Cause(?: \(first observed failure\))?:$", "Root Cause (first observed failure):"),
    Format(r"(?:Other )?Failures:$", "Failures:"),
)
SUMMARY_FIELDS = Table(
    Format(r"host +: (?P<host>\S+)$", "  host      : gpu7"),
    Format(r"rank *: (?P<rank>\d{1,6}) \(local_rank", "  rank      : 5 (local_rank: 1)"),
    Format(r"exitcode *: (?P<code>-?\d{1,4}) \(pid: (?P<pid>\d+)\)", "  exitcode  : -11 (pid: 4711)"),
    Format(r"traceback +: (?:Signal \d|To enable)", "  traceback : To enable traceback see: the docs"),
)
# The rules' `exception_patterns` also apply to a line with no level that holds one of these anywhere.
QUOTED_EXCEPTIONS = Table(
    Format(r"^(?:[a-z_]\w*\.)+(?<=[a-z_]\.)[A-Z]\w{3,}: ", "acme.io.Unreachable: slow disk"),
    Format(r"[A-Za-z_.](?:Error|Exception)(?:[*`]*: |\([\"'])", "task failed with OSError('slow disk')"),
)
# They apply to these too. NCCL has no level above WARN, and TensorFlow and Paddle log failures as warnings.
ERRORS_AS_WARNINGS = Table(
    Format("NCCL WARN ", "NCCL WARN slow link"),
    Format("OP_REQUIRES failed", "OP_REQUIRES failed at a.cc:7 : slow disk"),
    Format(r"\*\*\* SIG", "*** SIGSEGV (@0x0) received by PID 71"),
)
# A line with no level counts as an error if it has such words and its process dies right after it.
COMPLAINTS = Table(
    Format(
        r"(?i:\b(?:abort(?:ing|ed)?|exit(?:ing)?\W*$|giving up|panicked|fatal|error(?![\w ]{0,8}[:=] "
        r"*\d+\.\d)"
        r"|failed|cannot|can't|could not|couldn't|unable to|not (?:found|exist|match|supported|set|enough)"
        r"|doesn't (?:exist|match)|no such|no \w+(?: \w+)? (?:found|available)|is (?:missing|empty|required)"
        r"|invalid|unsupported|mismatch|must be)\b)",
        "Shard 7 is missing",
        "[alloc.cpp] CUresult error: 1 (invalid argument)",
    ),
    scanned=False,
)
# These come from the scheduler, a shell or another program, and so never continue an exception's message.
OTHER_WRITERS = Table(
    Format(r"slurmstepd(?:-\S+)?: error", "slurmstepd: error: slow disk", split_before=r"(?<![\w/-])"),
    Format("srun: (?:error|Job step)", "srun: Job step aborted", split_before=r"(?<![\w/-])"),
    Format("slurmstepd|srun: ", "srun: forcing job termination", split_before=_GLUED_TO_A_NUMBER),
    Format("terminate called", "terminate called without an active exception", split_before=""),
    Format("Fatal Python|Exception |wandb:|usage: ", "wandb: Run summary:"),
    Format(r"\++ |(?:real|user|sys)\t|\w{3} \w{3} +\d+ \d\d:", "+ echo done", "Wed May  1 10:00:00 2024"),
    Format(r"(?:\(\w*+\) ?|\w++ )?[^\s@]++@\S+[:$ ]", "(base) me@login1:~$ ls"),
    scanned=False,
)
# Trainers print a model's input and output after these labels. An error in such text is not the job's.
SAMPLE_LABELS = Table(
    Format(
        r"(?:\[\w{1,20}\] |[-#*> ]{1,6})?(?:[Pp]rompt|PROMPT|[Cc]ompletion|COMPLETION|Question|Answer"
        r"|Assistant|[Gg]enerated(?: text)?|[Mm]odel (?:output|response)): ?(?:[^\d ]|$)",
        "Prompt: why does it crash?",
        "[eval] completion: Check your pointers.",
    ),
    # A bare `User:` is no label, since job scripts print the account's name after it.
    Format(r"##+ (?:User|Human|Instruction|Input|Response):", "### User:"),
    Format(r"<\|im_start\|>(?:user|assistant)", "<|im_start|>user"),
    Format(r"\[(?:prompt|response|completion)\]", "[response] Check your pointers."),
)

# After a line with these words, Ray's job client prints so many of the job's last lines again.
BEFORE_A_QUOTATION, QUOTED_LINES = b", last available logs (truncated to ", 10
