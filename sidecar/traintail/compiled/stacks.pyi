from collections.abc import Callable, Container, Sequence

class Words:
    def __init__(self, words: Sequence[bytes]) -> None: ...

def run_after(
    text: bytes,
    end: int,
    stamp: bytes,
    prefix: bytes,
    is_dump: bool,
    other_words: Words,
    hits: Container[int],
    is_more_than_source: Callable[[str], bool],
) -> tuple[list[str], int]: ...
