import pytest

from storyforge.inference.chat_template import TEMPLATE_ERRORS, ChatTemplate
from storyforge.inference.protocol import Message

MESSAGES = [Message("system", "Be kind."), Message("user", "Hello")]
ALL_TURNS = "{% for m in messages %}[{{ m.role }}:{{ m.content }}]{% endfor %}"
RAISES_ON_SYSTEM = (
    "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
    + ALL_TURNS
)
DROPS_SYSTEM = ALL_TURNS.replace("in messages", "in messages if m.role != 'system'")


def create_template(source):
    return ChatTemplate(source, bos_token="", eos_token="", system_suffix=" /flag")


def test_render_appends_suffix_to_system_message():
    assert create_template(ALL_TURNS).render(MESSAGES) == "[system:Be kind. /flag][user:Hello]"


@pytest.mark.parametrize("source", [RAISES_ON_SYSTEM, DROPS_SYSTEM], ids=["raises", "drops"])
def test_render_moves_system_text_to_user_turn_without_system_role(source):
    assert create_template(source).render(MESSAGES) == "[user:Be kind.\n\nHello]"


def test_constructor_raises_if_template_rejects_every_conversation():
    with pytest.raises(TEMPLATE_ERRORS, match="tools only"):
        create_template("{{ raise_exception('tools only') }}")
