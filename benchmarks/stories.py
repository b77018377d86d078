"""Story quality: python -m benchmarks.stories OUTPUT_DIRECTORY [--previous CHECKOUT] [--seed N]

It generates the stories that OUTPUT_DIRECTORY lacks, writes sheet-*.md there for a judge, and
prints the figures. Save the judge's answers as labels-*.json and run it again for the judged rows.
"""

import argparse
import json
from itertools import chain
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks import common, metrics
from benchmarks.common import ROOT, StoryJson
from benchmarks.judging import Judging
from storyforge.i18n.catalog import Catalog
from storyforge.i18n.messages import load_english_messages
from storyforge.story.state import Setup

# Nights alternate between a kit's quest and a quest pattern, so two nights cover both.
REPLAYED_NIGHT_COUNT = 2


def load_or_tell(
    path: Path, theme: str, seed: int, checkout: Path = ROOT, **flags: object
) -> list[StoryJson]:
    if not path.exists():
        stories = common.run_tell(theme, seed, checkout, **flags)
        path.write_text(json.dumps(stories), encoding="utf-8")
    cached_stories: list[StoryJson] = json.loads(path.read_bytes())
    return cached_stories


def draw_disjoint_picks(seed: int) -> list[str]:
    """Return two values of `--pick` that differ on every page."""
    rng, setup = Random(seed), Setup()
    pairs = [rng.sample(range(setup.choices), 2) for _ in range(setup.moments)]
    return [",".join(map(str, picks)) for picks in zip(*pairs, strict=True)]


def list_authored_lines(catalog: Catalog) -> list[str]:
    prompts = [str(m.id) for key, m in load_english_messages().items() if key.startswith("prompt.")]
    kit_lines = chain.from_iterable(kit.iter_lines() for kit in catalog.kits.values())
    return [*prompts, *kit_lines, *catalog.patterns.iter_lines()]


def compare_replays(replays: list[tuple[StoryJson, StoryJson]], catalog: Catalog) -> dict[str, str]:
    quests = [*catalog.patterns.quests, *(q for kit in catalog.kits.values() for q in kit.quests)]
    # An ending is identified by the longest run of its text that has no slot.
    fragments = {
        max(" ".join(lines).replace("}", "{").split("{")[::2], key=len)
        for quest in quests
        for lines in quest.endings.values()
    }

    def find_ending(story: StoryJson) -> set[str]:
        return {fragment for fragment in fragments if fragment in story["pages"][-1]["text"]}

    different_count = sum(find_ending(first) != find_ending(second) for first, second in replays)
    common_fraction = mean(metrics.compute_common_fraction(*replay) for replay in replays)
    return {
        "Replays: words in common after page 1": f"{common_fraction:.0%}",
        "Replays: a different one of the quest's endings": f"{different_count} of {len(replays)}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--previous", type=Path, help="a checkout to compare with in blind pairs")
    parser.add_argument("--seed", type=int, default=160_000)
    parser.add_argument("--nights", type=int, default=14, help="stories of the first theme")
    parser.add_argument("--themes", nargs="+", help="default: all")
    arguments = parser.parse_args()
    directory, catalog = arguments.output_directory, Catalog()
    directory.mkdir(parents=True, exist_ok=True)

    replays: list[tuple[StoryJson, StoryJson]] = []
    pairs: list[tuple[StoryJson, StoryJson]] = []
    stories, small_model_stories, previous_stories = [], [], []
    for index, theme in enumerate(arguments.themes or catalog.kits):
        seed = arguments.seed + 100 * index
        # Each theme is played twice with different picks, and the first for several nights.
        counts = (1, 1) if index else (arguments.nights, REPLAYED_NIGHT_COUNT)
        first_run, second_run = (
            load_or_tell(directory / f"{theme}-{run}.json", theme, seed, pick=picks, stories=count)
            for run, (picks, count) in enumerate(
                zip(draw_disjoint_picks(seed), counts, strict=True)
            )
        )
        if not index:
            nights = first_run
        stories += first_run + second_run
        replays += zip(first_run, second_run, strict=False)
        path = directory / f"{theme}-smollm2.json"
        small_model_stories += load_or_tell(path, theme, seed + 50, model="smollm2")
        if arguments.previous:
            path = directory / f"{theme}-previous.json"
            [rival] = load_or_tell(path, theme, seed, arguments.previous)
            previous_stories.append(rival)
            pairs += [(story, rival) for story in (*first_run[:REPLAYED_NIGHT_COUNT], *second_run)]

    columns = {"Default": stories, "SmolLM2": small_model_stories, "Previous": previous_stories}
    columns = {name: column for name, column in columns.items() if column}
    kits = catalog.kits.values()
    option_labels = {o.label for kit in kits for o in (*kit.things, *kit.friends, *kit.places)}
    judging = Judging(directory, list(chain(*columns.values())), pairs, option_labels)
    judging.write_sheets()

    authored_lines = list_authored_lines(catalog)
    figures = [
        metrics.summarize_stories(column)
        | {"Novel words": f"{metrics.compute_novel_fraction(column, authored_lines):.1%}"}
        | judging.tally_labels(column)
        for column in columns.values()
    ]
    figures[0] |= compare_replays(replays, catalog)
    figures[0][f"Heard before, night {arguments.nights}"] = (
        f"{metrics.compute_seen_fraction(nights):.0%}"
    )
    common.print_machine()
    rows = ((name, *(column.get(name, "") for column in figures)) for name in figures[0])
    common.print_table(("", *columns), rows)


if __name__ == "__main__":
    main()
