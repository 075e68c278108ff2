"""One failure, one incident: deciding where each of a job's episodes begins and ends."""

import hashlib
from dataclasses import dataclass, field

from msgspec import structs

from traintail.diagnose.checkpoints import Moment, last_before
from traintail.diagnose.episode import Episode, Sighting
from traintail.diagnose.job import FLUSH_SECONDS, Job
from traintail.diagnose.joining import belongs, is_a_later_runs
from traintail.diagnose.state import Verdict, judge
from traintail.model import Evidence, Mark, Reading

MAX_OPEN_EPISODES = 8
# What goes wrong this soon after the end of a run, and kills nothing, is its tearing down.
_TEARDOWN_SECONDS, _TEARDOWN_LINES = 120.0, 1000
# Peers learn of a failure only when their collective times out, by default after 10 to 30 minutes.
LATE_EVIDENCE_SECONDS = 2 * 3600.0


@dataclass(frozen=True)
class Patience:
    settle: float = 5.0  # Quiet before a confirmed incident is counted; six times this at most.
    silence: float = 600.0  # After which a suspected incident is confirmed.
    stall: float = 900.0  # The least time without progress that is a stall.


@dataclass
class Case:
    """A job and its open episodes. The caller stores what `changed`, `to_count` and `retired` name."""

    job: Job
    episodes: list[Episode]
    patience: Patience
    changed: dict[str, Episode] = field(default_factory=dict)
    to_count: list[Episode] = field(default_factory=list)
    retired: list[Episode] = field(default_factory=list)
    _judge_again_at: float | None = None

    def read(self, reading: Reading, now: float) -> None:
        self.job.take_in(reading, now)
        if self.job.kernel:
            return
        self._note_restart(reading)
        for entry in reading.findings.timeline:
            if not isinstance(entry, Mark):
                self._add(entry, reading, now)
            elif entry.kind == "checkpoint":
                self._add_checkpoint(Moment.of(entry.time, entry.clock, entry.line, reading, now))
            else:
                self.job.mark(entry, reading)
                self._mark(entry, reading.source)
        self.job.take_progress(reading, now)
        for episode in list(self.episodes):
            if episode.restarted_at is not None and episode.confirmed_at is None and episode.is_incident:
                episode.confirmed_at = now  # Whatever it was, the job did not survive it.
                self.changed[episode.id] = episode
            if episode.recovered_at is None and (time := self._outlived_elsewhere(episode)):
                self._recover(episode, time)

    def due(self) -> float | None:
        """When `advance` next has something to do."""
        times = [*map(self._due, self.episodes), self._judge_again_at]
        return min((time for time in times if time is not None), default=None)

    def advance(self, now: float, *, conclude: bool = False) -> None:
        """Lets time pass. `conclude` says that no more will be read."""
        for episode in list(self.episodes):
            if not conclude and self._due(episode) > now:
                continue
            if episode.reported_at is not None or not episode.is_incident:
                self._retire(episode, now)
            else:
                self._count(episode, now)

    def settle_state(self, now: float, stalls_from: float, *, is_over: bool = False) -> None:
        """After `read` and `advance`. No stall begins before `stalls_from`."""
        job = self.job
        verdict = judge(job, self.patience.stall, now, is_over=is_over)
        has_failed = any(map(_is_its_end, self.episodes + self.retired))
        if has_failed or (job.state == "failed" and job.heard_at < now - LATE_EVIDENCE_SECONDS):
            verdict = Verdict("failed", "It has not gone on since its latest incident.")
        elif verdict.pages and job.state == "running" and now < stalls_from:
            verdict = Verdict(job.state, job.state_reason, stalls_from)
        job.state, job.state_reason, self._judge_again_at = verdict.state, verdict.reason, verdict.until
        job.stalled_at = (job.stalled_at or now) if verdict.pages else None

    def _due(self, episode: Episode) -> float:
        if episode.reported_at is not None or not episode.is_incident:
            # A job that hangs after a crash is killed at its time limit, days later; that is no new failure.
            is_over = episode.recovered_at is not None or not episode.is_incident
            return episode.touched + LATE_EVIDENCE_SECONDS * (1 if is_over else 84)
        settled = episode.touched + self.patience.settle
        if episode.confirmed_at is not None:
            return min(settled, episode.confirmed_at + 6 * self.patience.settle)
        if self.job.behind:
            return episode.touched + LATE_EVIDENCE_SECONDS
        return max(settled, self.job.last_time + self.patience.silence)

    def _add(self, evidence: Evidence, reading: Reading, now: float) -> None:
        if evidence.strength == "suspected" and self._is_teardown(evidence, reading.source):
            evidence = structs.replace(evidence, strength="hint")
        sighting = Sighting.of(evidence, reading)
        for earlier in self.episodes if evidence.strength == "deadly" else ():
            has_trained = self._has_trained_since(earlier.last_time + FLUSH_SECONDS, reading)
            if is_a_later_runs(sighting, earlier, has_trained_since=has_trained):
                self._restart(earlier, evidence.time)
                earlier.sources[sighting.source] = "moved_on"
        candidates = self.episodes if evidence.count else reversed(self.episodes)
        fitting = (episode for episode in candidates if belongs(sighting, episode))
        episode = min(fitting, key=lambda each: abs(evidence.time - each.last_time), default=None)
        if episode is None:
            self.job.episodes_opened += 1
            key = f"{self.job.id}\0{self.job.episodes_opened}".encode()
            episode = Episode(hashlib.sha256(key).hexdigest()[:16], evidence.time, now)
            episode.previous_failure = self.job.failed_at
            self.episodes.append(episode)
            if len(self.episodes) > MAX_OPEN_EPISODES:
                self._retire(self.episodes[0], now)
        episode.add(sighting, reading.backlog, now)
        if sighting.attempt < self.job.attempts.get(sighting.pod or "", 0):  # Read after its successor.
            self._restart(episode, max(self.job.last_time, evidence.time))
        if evidence.strength != "hint" and (episode.began is None or evidence.time < episode.began.time):
            episode.began = Moment.of(evidence.time, evidence.clock, evidence.line, reading, now)
            self._note_checkpoint(episode)
        self.changed[episode.id] = episode

    def _has_trained_since(self, time: float, reading: Reading) -> bool:
        known = self.job.progress if self.job.progress_source == reading.source else None
        progress = reading.findings.progress or known
        return progress is not None and progress.time > time

    def _is_teardown(self, evidence: Evidence, source: str) -> bool:
        job = self.job
        return (
            job.finished_at is not None
            and job.finished_source == source
            and 0 <= evidence.time - job.finished_at <= _TEARDOWN_SECONDS
            and 0 < evidence.line - job.finished_line <= _TEARDOWN_LINES
        )

    def _add_checkpoint(self, saved: Moment) -> None:
        self.job.add_checkpoint(saved)
        for episode in self.episodes:
            if episode.began and saved.precedes(episode.began):
                self._note_checkpoint(episode)

    def _note_checkpoint(self, episode: Episode) -> None:
        known = [*self.job.checkpoints, *filter(None, [episode.checkpoint])]
        if episode.began and (last := last_before(known, episode.began)) != episode.checkpoint:
            episode.checkpoint = last
            self.changed[episode.id] = episode

    def _mark(self, mark: Mark, source: str) -> None:
        for episode in list(self.episodes):
            standing = episode.sources.get(source)
            if standing in (None, "moved_on"):
                continue
            if mark.kind == "launched" and not episode.has_ended_a_launch:
                continue  # Scripts print errors while they set up, too.
            self.changed[episode.id] = episode
            if mark.kind in ("restarted", "launched"):
                self._restart(episode, mark.time)
                episode.sources[source] = "moved_on"
            elif (
                episode.confirmed_at is None
                or (mark.kind == "resumed" and mark.time - episode.last_time > FLUSH_SECONDS)
                or (mark.kind == "carried_on" and standing == "resumed")
            ):
                self._recover(episode, mark.time)
                episode.sources[source] = "moved_on"
            elif mark.kind == "resumed":
                episode.sources[source] = "resumed"

    def _note_restart(self, reading: Reading) -> None:
        origin = reading.origin
        for episode in self.episodes:
            if episode.attempts.get(origin.pod or "", origin.attempt) < origin.attempt:
                timeline = reading.findings.timeline
                self._restart(episode, timeline[0].time if timeline else reading.time)

    def _restart(self, episode: Episode, time: float) -> None:
        if episode.restarted_at is None or time < episode.restarted_at:
            episode.restarted_at = time
            self.changed[episode.id] = episode

    def _outlived_elsewhere(self, episode: Episode) -> float | None:
        """Errors often go to one file and progress to another; marks tell only of one file."""
        job = self.job
        if job.behind:
            return None
        if (
            job.progress
            and job.progress_is_timed
            and (job.progress_source not in episode.sources or episode.confirmed_at is None)
            and job.progress.time > episode.last_time + 2 * FLUSH_SECONDS
        ):
            return job.progress.time
        if (
            job.finished_at is not None
            and episode.confirmed_at is None
            and job.finished_source not in episode.sources
            and job.finished_at > episode.last_time - FLUSH_SECONDS
        ):
            return job.finished_at
        return None

    def _recover(self, episode: Episode, time: float) -> None:
        if episode.confirmed_at is None:
            self.episodes.remove(episode)  # Survived, so it was only an event.
            self.changed.pop(episode.id, None)
            self.retired.append(episode)
        elif episode.recovered_at is None:
            episode.recovered_at = time
            self.changed[episode.id] = episode

    def _count(self, episode: Episode, now: float) -> None:
        episode.reported_at = now
        episode.confirmed_at = episode.confirmed_at or now
        self.job.note_failure(episode.last_time)
        self.changed[episode.id] = episode
        self.to_count.append(episode)

    def _retire(self, episode: Episode, now: float) -> None:
        if episode.is_incident and episode.reported_at is None:
            self._count(episode, now)
        self.episodes.remove(episode)
        self.retired.append(episode)


def _is_its_end(episode: Episode) -> bool:
    has_gone_on = episode.recovered_at is not None or episode.restarted_at is not None
    return episode.confirmed_at is not None and episode.is_incident and not has_gone_on
