"""This module defines the stored state that a block reader carries from one block to the next."""

from msgspec import Struct, field

from traintail.model import Checkpoint, Condition, Progress
from traintail.parse.state import AssemblerState
from traintail.parse.steady_prefixes import SteadyPrefixes


class RecoveryState(Struct, omit_defaults=True, gc=False):
    steps: list[bytes] | None = None  # These are the distinct steps seen, or None when not looking for any.
    lines_left: int = 0  # After this many more lines the job has carried on. It is 0 when not counting.
    after_a_death: bool = False  # Among the errors was one that looks deadly.
    was_native: bool = False  # That was no Python exception, so the process cannot have caught it.
    precedes_flush: bool = False  # Python prints that traceback before it flushes the buffered steps.
    # So many steps went on from the last before the error. It is None where they cannot be compared.
    steps_gone_on: int | None = 0
    has_new_epoch: bool = False  # A line with only an epoch went on, so the next step may start again.
    opening: bytes | None = None  # A rerun prints these words again. It is empty if the log has none.
    has_reopened: bool = False


class WrapperState(Struct, omit_defaults=True, gc=False):
    is_running: bool = False  # A wrapper has announced itself, and has not told of an ending since.
    stopped_at: float | None = None  # The wrapper was told to stop at this time.


class MultilineMessage(Struct):
    """Adjacent lines of one class that say different things make up one such message."""

    class_id: str
    rank: int | None
    time: float
    line: int
    last_line: int
    texts: list[str]


class CollectorState(Struct, omit_defaults=True, gc=False):
    last_time: float = 0.0  # A timeline never goes back, though only some lines have times of their own.
    texts_sent: set[tuple[str, str]] = set()
    multiline: MultilineMessage | None = field(default=None, name="passage")


class AwaitedLines(Struct, omit_defaults=True, gc=False):
    line: int
    text: bytes = b""  # So much has followed the error in that line.


class BlockState(Struct, omit_defaults=True):
    assembler: AssemblerState
    collector: CollectorState
    recovery: RecoveryState = field(name="aftermath")
    lines: int = 0  # This counts the lines that have ended.
    line_start: bytes | None = None  # This keeps the prefixes of a line that an earlier block began.
    context: bytes = b""  # This is the end of the last block.
    wrapper: WrapperState = field(default_factory=WrapperState)
    has_launched: bool = False  # The log has had a launcher's start-up banner.
    awaited: list[AwaitedLines] = []
    prefixes: SteadyPrefixes | None = None
    quoted_lines: int = 0  # So many of the next lines are a launcher's quotation of earlier ones.


class Streak(Struct, omit_defaults=True):
    """A streak is a run of bad measurements, which becomes a condition if it goes on."""

    condition: Condition | None = None
    holds: bool = False
    bad: int = 0
    good: int = 0  # So many good measurements have come in a row while it holds.


class StepWindow(Struct, omit_defaults=True, gc=False):
    """A window is a stretch of training over which the time per step is measured."""

    timer: str = ""
    misses: int = 0  # So many lines in a row lacked that timer.
    first_step: int | None = None
    first_seconds: float = 0.0
    last_step: int = 0
    last_seconds: float = 0.0
    reports: int = 0


class ConditionState(Struct, omit_defaults=True):
    nan_loss: Streak = field(default_factory=Streak)
    loss_spike: Streak = field(default_factory=Streak)
    slow: Streak = field(default_factory=Streak)
    loss_is_nan: bool = False
    nan_rank: int | None = None  # Ranks repeat each other, so only this one's messages of NaN count.
    losses: list[float] = []  # These are the latest that were no spike.
    first_loss: float = 0.0  # This is the largest size among the first few.
    last_loss: float = 0.0
    loss_limit: float | None = None
    step_times: list[float] = []  # These are of the latest windows that were not slow.
    window: StepWindow = field(default_factory=StepWindow)
    slow_seconds: float = 0.0
    checkpoint: Checkpoint | None = None
    straggler: tuple[int | None, str | None] = (None, None)


class ProgressState(Struct, omit_defaults=True):
    latest: Progress | None = None  # Each field comes from the last line that gave it.
    number: int = 0  # This counts the lines of progress.
    is_certain: bool = False  # That step is known to be the training's, and no other loop's.
    other_bar: Progress | None = None  # This bar has moved since, and was taken for another loop's.
    other_step: int | None = None
    plan: dict[str, int] = {}  # The trainer has announced these `epochs`, `steps` and `stage`.
    has_partial_epochs: bool = False
    first_epoch: float = 1  # This is 0 where epochs count from 0.
    line_awaiting_bar: int = 0  # This line gave a loss alone, and the bar that is drawn next has its step.
    judged_step: int | None = None  # A bar repeats its loss, which counts once for each step.
    at_death: Progress | None = None  # It had come so far at the latest line of a traceback.
    follows_a_break: bool = True  # No step has come since the start, an error or a restart.
    conditions: ConditionState = field(default_factory=ConditionState)
