import pytest

from storyforge.inference.unigram import UNKNOWN_TOKEN_ID, UnigramTokenizer

SCORES = {
    "<s>": 0,
    "<pad>": 0,
    "</s>": 0,
    "<unk>": 0,
    "▁": -2,
    "▁ca": -3,
    "▁c": -1,
    "at": -1,
    "t": -1,
}
PIECES = list(SCORES)


@pytest.fixture
def tokenizer():
    return UnigramTokenizer(f"{piece} {score}\n" for piece, score in SCORES.items())


def test_tokenize_text_prefers_probable_pieces_to_longest_match(tokenizer):
    pieces = [PIECES[token_id] for token_id in tokenizer.tokenize_text(" cat \t ｃａ")]

    assert pieces == ["▁c", "at", "▁ca"]


def test_tokenize_text_treats_control_token_as_text(tokenizer):
    assert tokenizer.tokenize_text("</s>") == [PIECES.index("▁"), *[UNKNOWN_TOKEN_ID] * 4]
