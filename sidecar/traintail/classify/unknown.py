"""This module makes classes for the warnings and errors that no rule knows."""

import functools
import re

from traintail.model import FAILING, Blame, Category, ClassInfo, Severity
from traintail.parse.formats.format import Format, Table
from traintail.parse.record import ChainedException

Clues = tuple[tuple[str, Category], ...]

# The first pattern that is found in the type's name gives the category.
_BY_TYPE: Clues = (
    (r"Deprecat|FutureWarning", "deprecation"),
    (r"PerformanceWarning", "performance"),
    (r"Warning$", "unknown"),
    (r"OutOfMemory|ResourceExhausted", "gpu_memory"),
    (r"MemoryError|bad_alloc", "host_memory"),
    (r"Import|(Module|Package|Distribution)NotFound|Version|Dependency", "environment"),
    (r"Shape|Einops|Dimension", "shape"),
    (r"Checkpoint|Safetensor|Unpickling|orbax", "checkpoint"),
    (r"Dist(Backend|Network|Store)?Error|Rendezvous|(?i:nccl|gloo|horovod)|MPI|mpi4py", "distributed"),
    (r"(?i)cuda|cudnn|cublas|Accelerator", "cuda"),
    (r"(?i)http|url|ssl|requests\.|boto|wandb|mlflow|hub|gaierror|Connect(ion)?(Timeout|Error)", "remote"),
    (r"FileNotFound|ADirectory|Decode|DataLoss|Dataset|Arrow|EOFError|Image|Zip|ParserError", "data"),
    (r"PermissionError|OSError|IOError|FileExists|sqlite", "storage"),
    (r"FloatingPoint|LinAlg|NaN|Nan", "numerics"),
    (r"KeyboardInterrupt", "scheduler"),
    (r"Error|Exception|Stop|omegaconf|hydra", "code"),
)
# Any library raises these types for anything, so the message's words and the frames say more.
_ALL_PURPOSE = re.compile(
    r"(?:[\w.]+\.|\w+::)?(?:(?:Value|Runtime|OS|Assertion|EOF|XlaRuntime|JaxRuntime|Internal|Unknown)?Error"
    r"|Exception|runtime_error)"
)
_BY_WORDS: Clues = (
    (r"(?i)out of (?:device |gpu |hbm )?memory|\boom\b|(?:gpu|device|cuda) memory|kv.cache", "gpu_memory"),
    (r"(?i)\b(?:nans?|non-?finite|not finite)\b", "numerics"),
    (
        r"(?i)\b(?:re)?install(?:ed|ation|ing)?\b|\b(?:up|down)grade\b|\bversions? (?:mismatch|of|is|<\*>)"
        r"|\b(?:compiled|built) (?:with|without|against|for)\b|\bno (?:\w+ )?(?:gpus?|devices?)\b"
        r"|\b(?:cuda|gpus?) (?:is |are )?(?:not |un)available|compute capability|shared (?:library|object)",
        "environment",
    ),
    (
        r"(?i)\b(?:nccl|rccl|hccl|xccl|gloo|c10d|tcpstore)|rendezvous|process ?group|communicator",
        "distributed",
    ),
    (
        r"(?i)(?<!gradient[ _])(?<!activation )(?<!utils\.)(?:\bcheckpoints?\b(?!\()|\bckpt\b)"
        r"|state.dict|safetensors",
        "checkpoint",
    ),
    (
        r"(?i)\b(?:cuda|hip|cudnn|cublas\w*|cutlass|miopen|npu|acl\w*|triton|kernel)\b.{0,60}(?:error|fail)"
        r"|(?:error|fail).{0,60}\b(?:cudnn|cublas\w*|cutlass|miopen)|device pointer",
        "cuda",
    ),
    (
        r"(?i)\bhttps?\b|<url>.{0,40}(?:fail|error)|\bdownload|\bapi.key\b|unauthori[sz]ed|\bbucket\b",
        "remote",
    ),
    (
        r"(?i)\b(?:datasets?|samples?|images?|videos?|annotations?|corpus|shards?|data|examples)\b.{0,60}"
        r"\b(?:empty|missing|not found|corrupt\w*|not exist)\b|\b(?:no|empty|corrupt\w*) (?:\w+ ){0,2}"
        r"(?:datasets?|samples?|images?|videos?|data|examples|files)\b"
        r"|(?:load|read|decod|pars)\w* (?:the )?(?:dataset|sample|image|video|audio|data)\b",
        "data",
    ),
)
_LOADS_WEIGHTS = re.compile(
    r", in _?(?:load|restore|resume)_(?:\w+_)?(?:checkpoint|ckpt|weights|state_dict|pretrained_model)"
)
_BY_LIBRARY: Clues = (
    (r"/(torch/serialization|safetensors/|orbax/|checkpoint/)|checkpoint(_io|_utils|_engine)", "checkpoint"),
    (r"/(dist_checkpointing|model_loader)/", "checkpoint"),
    (r"/(huggingface_hub|requests|urllib3?|httpx|botocore|wandb|mlflow|gdown|s3fs|gcsfs)/", "remote"),
    (r"/(datasets|PIL|pyarrow|h5py|pandas/io|webdataset|soundfile|decord|nibabel|json|lmdb)[/.]", "data"),
    (r"/(cpp_extension|op_builder|importlib|pkg_resources|ctypes|cuda/__init__|import_utils)", "environment"),
    (r"/(distributed_c10d|rendezvous|nn/parallel/distributed|horovod/)", "distributed"),
)  # fmt: skip
_BLAME: dict[Category, Blame] = {
    "code": "code", "shape": "code", "gpu_memory": "code", "host_memory": "code", "numerics": "code",
    "deprecation": "code", "performance": "code", "data": "data", "checkpoint": "data",
    "environment": "environment", "remote": "environment", "storage": "infrastructure",
    "scheduler": "scheduler",
}  # fmt: skip
# Python raises these for a mistake in the program, whatever the message says.
_BUGS = re.compile(r"(?:Key|Type|Attribute|Name|UnboundLocal|Index|Import|NotImplemented|ZeroDivision)Error")

# A KeyError's message is only its key, so each typo is a class of its own and leaves nothing to triage.
ROUTINE_CLASSES = "keyerror_[0-9a-f]{10}"


def guessed_category(
    link: ChainedException, type_name: str, severity: Severity, template: str, traceback: str
) -> Category:
    """Guess a category from the type, or else from the message's words and from where it was raised."""
    if not type_name:
        return (_first(_BY_WORDS, template) if severity in FAILING else None) or "unknown"
    category = _category_of(type_name, template, link.raised_in)
    is_open = category == "code" and _ALL_PURPOSE.fullmatch(type_name)
    return "checkpoint" if is_open and _LOADS_WEIGHTS.search(traceback) else category


def _category_of(type_name: str, template: str, raised_in: str | None) -> Category:
    clue = None
    if _ALL_PURPOSE.fullmatch(type_name):
        clue = _first(_BY_WORDS, template) or _first(_BY_LIBRARY, (raised_in or "").replace("\\", "/"))
    return clue or _first(_BY_TYPE, type_name) or "unknown"


@functools.lru_cache(maxsize=1024)
def _first(clues: Clues, text: str) -> Category | None:
    table = _table_of(clues)
    return next((clues[i][1] for i in table.candidates(text) if table.formats[i].regex.search(text)), None)


@functools.cache
def _table_of(clues: Clues) -> Table:
    return Table(*[Format(pattern) for pattern, _ in clues], scanned=False)


@functools.lru_cache(maxsize=1024)
def unknown_class(
    type_name: str, category: Category, severity: Severity, fingerprint: str, template: str
) -> ClassInfo:
    name = re.sub(r"[^a-z0-9]", "", re.split(r"\.|::", type_name)[-1].lower())[:40].lstrip("0123456789")
    class_id = f"{name or severity}_{fingerprint}"
    advice = f"No rule knows this yet; `traintail rules suggest {class_id} [LOG]` drafts one."
    blame, is_a_bug = _BLAME.get(category, "unknown"), category != "remote" and _BUGS.fullmatch(type_name)
    return ClassInfo(
        class_id, template, category, severity, blame, advice=advice, retry="stop" if is_a_bug else None
    )
