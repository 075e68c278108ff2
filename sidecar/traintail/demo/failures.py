"""This module holds the errors that simulated jobs print. A failure has one text per pod, in order."""

from traintail.demo.output import PACKAGES

Failure = tuple[str, ...]
_MAIN = ("/workspace/train.py", 212, "<module>", "main()")
_ALL_REDUCE = (f"{PACKAGES}/torch/distributed/distributed_c10d.py", 2810, "all_reduce", "work.wait()")


def _traceback(message: str, *frames: tuple[str, int, str, str], rank: int | None = None) -> str:
    lines = ["Traceback (most recent call last):"]
    for file, line, function, code in (_MAIN, *frames):
        lines += [f'  File "{file}", line {line}, in {function}', f"    {code}"]
    prefix = "" if rank is None else f"[rank{rank}]: "
    return "\n".join(prefix + line for line in [*lines, *message.splitlines()])


def _peer_gone(rank: int) -> str:
    message = "RuntimeError: [pair.cc:534] Connection closed by peer [10.42.3.17]:40112"
    step = ("/workspace/train.py", 171, "main", "dist.all_reduce(loss)")
    return _traceback(message, step, _ALL_REDUCE, rank=rank)


def _timeout(rank: int) -> str:
    return (
        f"[rank{rank}]:[E1225 04:10:07.120433 ProcessGroupNCCL.cpp:616] [Rank {rank}] Watchdog caught "
        "collective operation timeout: WorkNCCL(SeqNum=48211, OpType=ALLREDUCE, NumelIn=6553600, "
        "NumelOut=6553600, Timeout(ms)=1800000) ran for 1800021 milliseconds before timing out."
    )


def _hang(ranks: range, stuck: int) -> str:
    abort = "terminate called after throwing an instance of 'c10::DistBackendError'"
    timeouts = [_timeout(rank) for rank in ranks if rank != stuck]
    reason = "Process group watchdog thread terminated with exception: " + timeouts[0].partition("] ")[2]
    return "\n".join([*timeouts, abort, f"  what():  [PG 0 Rank {ranks[0]}] {reason}"])


def _out_of_memory(rank: int | None) -> str:
    return _traceback(
        "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 6.25 GiB. GPU 3 has a total capacity "
        "of 79.15 GiB of which 2.41 GiB is free.",
        ("/workspace/train.py", 164, "main", "loss = model(batch)"),
        ("/workspace/model/experts.py", 93, "forward", "hidden = self.up(tokens[chosen])"),
        rank=rank,
    )


def skew(snapshot: int) -> Failure:
    """Return an error of the site's own library, which no rule knows."""
    return (
        _traceback(
            f"featurestore.SkewError: snapshot {snapshot} is newer than its labels",
            ("/workspace/train.py", 150, "main", "batch = next(batches)"),
            ("/workspace/featurestore/join.py", 77, "point_in_time", "raise SkewError(table, snapshot)"),
        ),
    )


def missing_module(name: str) -> Failure:
    return (
        _traceback(
            f"ModuleNotFoundError: No module named '{name}'",
            ("/workspace/evaluate.py", 19, "evaluate", f"import {name}"),
        ),
    )


SILENT: Failure = ("",)  # A process that gets SIGKILL has no chance to print anything.
SHAPE: Failure = (
    _traceback(
        "RuntimeError: mat1 and mat2 shapes cannot be multiplied (256x1024 and 768x1000)",
        ("/workspace/train.py", 183, "main", "accuracy = evaluate(model, validation)"),
        ("/workspace/model/head.py", 41, "forward", "return self.classifier(pooled)"),
        (f"{PACKAGES}/torch/nn/modules/linear.py", 125, "forward", "return F.linear(input, self.weight)"),
    ),
)
OUT_OF_MEMORY: Failure = (_out_of_memory(None),)
ONE_RANK_OF_MANY: Failure = tuple(
    _out_of_memory(11) if pod == 1 else "\n".join(_peer_gone(rank) for rank in range(pod * 8, pod * 8 + 8))
    for pod in range(4)
)
HANG: Failure = (_hang(range(8), stuck=13), _hang(range(8, 16), stuck=13))
BAD_CHECKPOINT: Failure = (
    _traceback(
        "RuntimeError: PytorchStreamReader failed reading zip archive: failed finding central directory",
        ("/workspace/train.py", 118, "main", "state = torch.load(latest_checkpoint)"),
    ),
)
BAD_IMAGE: Failure = (
    _traceback(
        "OSError: image file is truncated (14 bytes not processed)",
        ("/workspace/data/photos.py", 36, "__getitem__", 'image = Image.open(path).convert("RGB")'),
    ),
)
DISK_FULL: Failure = (
    _traceback(
        "OSError: [Errno 28] No space left on device",
        ("/workspace/train.py", 190, "main", "metrics_file.write(row)"),
    ),
)
ECC: Failure = (
    _traceback(
        "RuntimeError: CUDA error: uncorrectable ECC error encountered",
        ("/workspace/train.py", 166, "main", "loss.backward()"),
    ),
)

# A healthy job catches and logs these errors, and trains on.
SURVIVED = (
    "ERROR:audio:Cannot decode a clip, skipping it\n"
    + _traceback(
        "soundfile.LibsndfileError: Error opening 'clip-80412.flac': Format not recognised.",
        ("/workspace/audio.py", 31, "load", "samples, rate = soundfile.read(path)"),
    ),
    "ERROR:shards:Download of shard 412 timed out, retrying",
    "WARNING:metrics:The dashboard's server is busy, retrying in 2 s",
)

ECC_XID = "NVRM: Xid (PCI:0000:3b:00): 48, pid=48113, name=python, An uncorrectable double bit error (DBE) has been detected on GPU in the framebuffer at partition 6, subpartition 0."  # noqa: E501
APPLICATION_XID = "NVRM: Xid (PCI:0000:1b:00): 43, pid=20771, name=python, Ch 00000008"
