from collections.abc import Callable, Sequence

class Runs:
    def __init__(
        self,
        other_words: Sequence[bytes],
        doubtful_words: Sequence[bytes],
        is_more_than_source: Callable[[str], bool],
    ) -> None: ...
    def after(
        self, text: bytes, end: int, stamp: bytes, prefix: bytes, is_dump: bool
    ) -> tuple[list[str], int]: ...
