"""Builds the arguments of the `illustrate` hook."""

from storyforge.hooks import Hero, Page, PageContents


def make_arguments(*scene, outcome=(), theme="fox", path="000", world="", **contents):
    return {
        "page": Page(path, outcome, scene, "", ()),
        "hero": Hero("Robin", "a little fox", "he"),
        "world": world,
        "theme": theme,
        "contents": PageContents(**{"language": "en", "page_count": 10, **contents}),
    }
