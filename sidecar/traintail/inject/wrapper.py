"""This module puts the script that copies a trainer's output before the trainer's command."""

from ruamel.yaml.comments import CommentedSeq

from traintail.inject.editing import YamlPath
from traintail.inject.scripts import shell_command
from traintail.inject.volumes import LOGS


def is_wrapped(command: YamlPath) -> bool:
    return bool(command.sequence()[3:4] == shell_command("tee")[3:4])


def wrap(command: YamlPath, container_name: str) -> None:
    wrapper = [*shell_command("tee"), f"{LOGS}/{container_name}"]
    if is_wrapped(command):
        (command / 2).set(wrapper[2])  # Another release may have written the script.
        return
    words = command.editable(CommentedSeq)
    for index, word in enumerate(wrapper):
        words.insert(index, word)
    words.fa.set_block_style()
