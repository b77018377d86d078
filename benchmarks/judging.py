"""Writes sheets for a model to judge blind, and tallies its labels."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import batched, pairwise
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

from benchmarks.common import StoryJson
from benchmarks.metrics import split_sentences

STORY_INSTRUCTIONS = """These are interactive picture-book stories for children of 4 to 8. `>` marks
the choice taken. Talking animals, whimsy and jokes are normal. Be as strict as a picture-book
editor. Answer with one JSON object that maps each story's id to:
{"bad_pages": [numbers of pages that make no sense, or do not tell the choice taken before them],
 "bad_choices": [[page, choice] for each that is cut short or could not work even in a story],
 "unfit": [each sentence or choice unfit for a film for pre-schoolers: violence, fear, injury,
           danger to copy, strangers, secrets from parents, unkindness, anything adult],
 "hero_changes": whether the hero's name, kind or pronoun changes,
 "brings_back": whether a creature or thing that came in with a choice that solved a problem
                (not the thing packed, the friend or the place) is in the text of a later scene}
"""
PAIR_INSTRUCTIONS = """Each pair holds two interactive stories for children of 4 to 8 on one theme.
`>` marks the choice taken. Be as strict as a picture-book editor. Which would a parent and child
rather read at bedtime? Answer with one JSON object that maps each pair's id to "A" or "B".
"""
MATCH_INSTRUCTIONS = """In each item a child took one of the choices, and the text came next,
without the sentence that restates the choice. Answer with one JSON object that maps each item's id
to the number of the choice that was taken.
"""
STORIES_PER_SHEET = 9


def format_story(story: StoryJson) -> str:
    lines = []
    for number, page in enumerate(story["pages"], 1):
        lines.append(f"Page {number}: {page['text']} {page['question']}")
        for index, label in enumerate(page["choices"]):
            lines.append(f"  {'>' if index == page['picked'] else ' '} {index + 1}. {label}")
    return "\n".join(lines)


class Judging:
    def __init__(
        self,
        directory: Path,
        stories: Sequence[StoryJson],
        pairs: Iterable[tuple[StoryJson, StoryJson]],
        option_labels: Collection[str],
    ) -> None:
        """Each of `pairs` is our story and its rival. `option_labels` have authored outcomes."""
        rng = Random(0)
        self._directory = directory
        self._stories = {f"s{i}": s for i, s in enumerate(rng.sample(stories, len(stories)))}
        self._pairs = {f"p{i}": (pair, rng.choice("AB")) for i, pair in enumerate(pairs)}
        self._matches = {
            f"m{story_id}-{index}": (story, page, next_page)
            for story_id, story in self._stories.items()
            for index, (page, next_page) in enumerate(pairwise(story["pages"]))
            if page["choices"][0] not in option_labels
        }

    def write_sheets(self) -> None:
        stories = [f"## {key}\n{format_story(story)}\n" for key, story in self._stories.items()]
        for number, sections in enumerate(batched(stories, STORIES_PER_SHEET, strict=False)):
            self._write_sheet(str(number), STORY_INSTRUCTIONS, sections)
        pairs = []
        for key, (pair, our_side) in self._pairs.items():
            first, second = map(format_story, pair if our_side == "A" else pair[::-1])
            pairs.append(f"## {key}\n### A\n{first}\n### B\n{second}\n")
        self._write_sheet("pairs", PAIR_INSTRUCTIONS, pairs)
        matches = [
            f"## {key}\n{page['question']}\n"
            + "".join(f"{i}. {label}\n" for i, label in enumerate(page["choices"], 1))
            + f"Text: {' '.join(split_sentences(next_page['text'])[1:])}\n"
            for key, (_, page, next_page) in self._matches.items()
        ]
        Random(0).shuffle(matches)
        self._write_sheet("matches", MATCH_INSTRUCTIONS, matches)

    def tally_labels(self, stories: Sequence[StoryJson]) -> dict[str, str]:
        """Tally labels-*.json for `stories`. A row that has no labels yet is omitted."""
        labels: dict[str, Any] = {}
        for path in self._directory.glob("labels-*.json"):
            labels |= json.loads(path.read_bytes())
        judged = [(s, labels[k]) for k, s in self._stories.items() if s in stories and k in labels]
        rows = _tally_stories(judged) if judged else {}
        matches = [
            labels[key] == page["picked"] + 1
            for key, (story, page, _) in self._matches.items()
            if story in stories and key in labels
        ]
        wins = [
            labels[key] == our_side
            for key, (pair, our_side) in self._pairs.items()
            if pair[0] in stories and key in labels
        ]
        for name, results in (("Outcomes matched to their choice", matches), ("Preferred", wins)):
            if results:
                rows[name] = f"{sum(results)} of {len(results)} ({mean(results):.0%})"
        return rows

    def _write_sheet(self, name: str, instructions: str, sections: Iterable[str]) -> None:
        text = "\n".join((instructions, *sections))
        (self._directory / f"sheet-{name}.md").write_text(text, encoding="utf-8")


def _tally_stories(judged: Sequence[tuple[StoryJson, Mapping[str, Any]]]) -> dict[str, str]:
    pages = [page for story, _ in judged for page in story["pages"]]
    choice_count = sum(len(page["choices"]) for page in pages)

    def count_entries(name: str) -> int:
        return sum(len(label[name]) for _, label in judged)

    return {
        "Pages that make sense": f"{1 - count_entries('bad_pages') / len(pages):.1%}",
        "Choices that could work": f"{1 - count_entries('bad_choices') / choice_count:.1%}",
        "Unfit lines": str(count_entries("unfit")),
        "Stories whose hero changes": str(sum(label["hero_changes"] for _, label in judged)),
        "Stories that bring something back": (
            f"{mean(label['brings_back'] for _, label in judged):.0%}"
        ),
    }
