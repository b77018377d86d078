"""Renders messages with a model's Jinja chat template."""

from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from storyforge.inference.protocol import Message

# A template rejects a conversation by calling `raise_exception`, which raises ValueError.
TEMPLATE_ERRORS = (TemplateError, ValueError)
PROBE_MESSAGES = (Message("system", "SYSTEM_PROBE"), Message("user", "USER_PROBE"))


class ChatTemplate:
    def __init__(self, source: str, *, bos_token: str, eos_token: str, system_suffix: str) -> None:
        """Raise one of TEMPLATE_ERRORS if `source` cannot render a conversation."""
        self._formatter = Jinja2ChatFormatter(source, eos_token=eos_token, bos_token=bos_token)
        self._system_suffix = system_suffix
        try:
            self._has_system_role = PROBE_MESSAGES[0].content in self._format(PROBE_MESSAGES)
        except TEMPLATE_ERRORS:
            self._has_system_role = False
        self.render(PROBE_MESSAGES)

    def render(self, messages: Sequence[Message]) -> str:
        """If the template has no system role, the system text opens the first user turn."""
        match messages:
            case [Message("system", system), *rest] if self._has_system_role:
                messages = [Message("system", system + self._system_suffix), *rest]
            case [Message("system", system), Message("user", user), *rest]:
                messages = [Message("user", f"{system}\n\n{user}"), *rest]
        return self._format(messages)

    def _format(self, messages: Sequence[Message]) -> str:
        turns: Any = [{"role": message.role, "content": message.content} for message in messages]
        return self._formatter(messages=turns, enable_thinking=False).prompt
