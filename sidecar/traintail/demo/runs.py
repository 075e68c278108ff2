"""This module generates one simulated run's output in time order. Times are seconds from the demo's start."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from traintail.demo.failures import Failure
from traintail.demo.output import PLAIN, Trainer, loss_at

PATH_PATTERN = "jobs/{namespace}/{owner}/{job}/{node}/{pod}/{attempt}.log"
GPUS_PER_POD = 8
_LINE_SECONDS = 5.0
_STEPS_PER_LINE = 10
_LINES_PER_CHECKPOINT = 300
_LINES_PER_WARNING = 6
_LINES_PER_ROUND_OF_ERRORS = 24


class Output(NamedTuple):
    at: float
    file: str
    stream: str  # It is stdout, stderr or kernel.
    text: str


@dataclass(frozen=True)
class Run:
    namespace: str
    job: str
    nodes: tuple[str, ...]
    start: float
    end: float = 3 * 86400  # Its progress stops here. It has then finished, unless it has a failure.
    trainer: Trainer = PLAIN
    failure: Failure = ()
    silence: float = 0  # This long passes between its last progress and its failure.
    nan_from: float = math.inf
    attempt: int = 0
    status: int = 1  # It exits with this status if it has a failure.
    survives: tuple[str, ...] = ()  # It prints these errors again and again, each after a line of progress.

    def output(self) -> Iterator[Output]:
        yield from self._banner()
        yield from self._training()
        if self.failure:
            for pod, text in enumerate(self.failure):
                at, file = self.end + self.silence, self._file(pod)
                if text:
                    yield Output(at, file, "stderr", text)
                yield Output(at, file, "stderr", f"traintail: exit {self.status}")
        else:
            yield Output(self.end, self._file(0), "stdout", "Training complete.")
            yield Output(self.end, self._file(0), "stderr", "traintail: exit 0")

    def _file(self, pod: int) -> str:
        origin = {"namespace": self.namespace, "job": self.job, "attempt": self.attempt}
        owner = f"{self.namespace}-user-{1 + len(self.job) % 2}"
        return PATH_PATTERN.format(
            node=self.nodes[pod], pod=f"{self.job}-worker-{pod}", owner=owner, **origin
        )

    def _banner(self) -> Iterator[Output]:
        for pod in range(len(self.nodes)):
            hello = f"Starting {self.job} (simulated), world size {len(self.nodes) * GPUS_PER_POD}"
            yield Output(self.start, self._file(pod), "stdout", hello)
            if self.trainer.banner:
                yield Output(self.start, self._file(pod), "stderr", self.trainer.banner)

    def _training(self) -> Iterator[Output]:
        rng, file = random.Random(self.job), self._file(0)
        lines = math.ceil((self.end - self.start) / _LINE_SECONDS) - 1
        planned = lines * _STEPS_PER_LINE * (3 if self.failure else 1)
        for line in range(1, lines + 1):
            at, step = self.start + line * _LINE_SECONDS, line * _STEPS_PER_LINE
            loss = math.nan if at >= self.nan_from else loss_at(step, rng)
            rate = _STEPS_PER_LINE / _LINE_SECONDS * rng.uniform(0.97, 1.03)
            yield Output(at, file, "stdout", self.trainer.step_line(step, planned, loss, rate))
            if line % _LINES_PER_CHECKPOINT == 0:
                yield Output(
                    at, file, "stdout", f"Saving checkpoint to /checkpoints/{self.job}/{step:07d}.pt"
                )
            if self.trainer.chatter and line % _LINES_PER_WARNING == 0:
                yield Output(at, file, "stderr", rng.choice(self.trainer.chatter))
            if (turn := line % _LINES_PER_ROUND_OF_ERRORS) < len(self.survives):
                yield Output(at, file, "stderr", self.survives[turn])


def kernel(at: float, node: str, text: str) -> list[Output]:
    return [Output(at, f"nodes/{node}/kern.log", "kernel", f"{node} kernel: {text}")]
