from itertools import pairwise
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from storyforge_exporter.overlays import split_clip, split_page

from storyforge.hooks import BookPage, Clip, WordTiming


@given(st.lists(st.floats(0, 3), max_size=8))
def test_split_clip_preserves_text_and_tiles_audio(start_times):
    text = '"' + "ab " * len(start_times)
    words = [WordTiming(3 * i + 1, 3 * i + 3, start, 3) for i, start in enumerate(start_times)]

    fragments = split_clip(Clip(text, Path("a.mp3"), 2.0, tuple(words)), "w", "a.mp3")

    spoken = [fragment for fragment in fragments if fragment.id]
    assert "".join(fragment.text for fragment in fragments) == text
    assert (spoken[0].start_milliseconds, spoken[-1].end_milliseconds) == (0, 2000)
    assert all(a.end_milliseconds == b.start_milliseconds for a, b in pairwise(spoken))
    assert all(part.start_milliseconds < part.end_milliseconds for part in spoken)


def test_split_page_omits_unsupported_audio(story):
    page, files = story.page("000"), {}
    clips = tuple(Clip(sentence, Path("a.wav"), 1.0) for sentence in page.sentences)

    lines = split_page(files, BookPage(page, None, clips=clips))

    assert [(part.text, part.id) for [part] in lines] == [(text, "") for text in page.sentences]
    assert files == {}
