import pytest

from storyforge.errors import LocaleError
from storyforge.i18n.messages import read_messages

TEMPLATE = """msgid ""
msgstr ""
"Last-Translator: José\\n"
"Content-Type: text/plain; charset={charset}\\n"
"Plural-Forms: nplurals=2; plural={plural};\\n"

msgctxt "story.back"
msgid "Turn back"
msgstr "Voltar à página"
"""


@pytest.fixture
def write_messages(tmp_path):
    def write(charset="UTF-8", encoding="utf-8", plural="(n > 1)"):
        path = tmp_path / "messages.po"
        path.write_bytes(TEMPLATE.format(charset=charset, plural=plural).encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [("ISO-8859-1", "latin-1"), ("utf8", "utf-8-sig"), ("CHARSET", "utf-8")],
)
def test_read_messages_decodes_declared_charset(write_messages, charset, encoding):
    messages = read_messages(write_messages(charset, encoding))
    assert messages.get("Turn back", "story.back").string == "Voltar à página"


@pytest.mark.parametrize(
    ("options", "expected_key", "expected_line_number"),
    [
        ({"charset": "ISO-8859-1"}, "file-charset", 4),
        ({"charset": "klingon-8"}, "file-charset", 4),
        ({"encoding": "latin-1"}, "file-not-text", 3),
        ({"plural": "n >"}, "file-plural", 5),
        ({"plural": "n"}, "file-plural", 5),
        ({"plural": "1 / n"}, "file-plural", 5),
    ],
)
def test_read_messages_names_line_of_invalid_header(
    write_messages, options, expected_key, expected_line_number
):
    with pytest.raises(LocaleError) as raised:
        read_messages(write_messages(**options))
    assert (raised.value.key, raised.value.details["line"]) == (expected_key, expected_line_number)


@pytest.mark.parametrize("line_ending", [b"\r\n", b"\r"])
def test_read_messages_accepts_any_line_ending(write_messages, line_ending):
    path = write_messages()
    path.write_bytes(path.read_bytes().replace(b"\n", line_ending))
    assert read_messages(path).get("Turn back", "story.back").string == "Voltar à página"


def test_read_messages_gives_one_line_number_for_syntax_error(write_messages):
    path = write_messages()
    path.write_bytes(path.read_bytes().replace(b"msgctxt", b"msgcontext"))
    with pytest.raises(LocaleError) as raised:
        read_messages(path)
    assert raised.value.details == {
        "file": path,
        "line": 7,
        "why": "Unknown or misformatted keyword",
    }
