"""Turns what a child typed on a page into a choice."""

from storyforge.errors import UnfitTextError
from storyforge.generation.constraints import FirstWordNotIn, ForbiddenWords, SingleLine
from storyforge.generation.context import GenerationContext
from storyforge.generation.prompts import render_deed, render_deed_opening
from storyforge.generation.task import Job, request_completion
from storyforge.generation.typed_screening import require_safe_restatement, require_safe_typed_text
from storyforge.inference.protocol import GenerationRequest
from storyforge.story.language import split_words
from storyforge.story.lines import capitalize_first
from storyforge.story.state import Choice, Fact, Story

TYPED_EMOJI = "✏️"
MAX_TOKENS = 28
TEMPERATURE = 0.05


def generate_typed_choice(context: GenerationContext, story: Story, text: str) -> Job[Choice]:
    """Raise UnfitTextError if `text`, or the deed that the model reads in it, is unfit."""
    catalog, page = context.catalog, story.page(story.at)
    yield from require_safe_typed_text(context, text, story, "unfit-choice")
    line = SingleLine.create_for(catalog.grammar.letters, text, *story.list_names())
    own_words = split_words(" ".join((text, page.text, page.question)))
    example_words = catalog.grammar.stray_words.difference(own_words)
    # Left alone, the model bends "dig a tunnel" to the question: "packed a tunnel". A verb on its
    # own may be a noun, and so is left to the model.
    lexicon = catalog.lexicon
    verb = lexicon.convert_to_deed(lexicon.find_verb(text)) if " " in text else ""
    # "Mira and Tom" would change the sentence's subject.
    opening = FirstWordNotIn(frozenset() if verb else catalog.grammar.joiners)
    completion = yield from request_completion(
        GenerationRequest(
            context.prompts.build_deed_prompt(page.question, text),
            f"{render_deed_opening(catalog, story.hero)} {verb}".rstrip(),
            (line, opening, ForbiddenWords(example_words)),
            line,
            story.seed,
            MAX_TOKENS,
            TEMPERATURE,
        )
    )
    if not (deed := line.extract_text(verb + completion.text)):
        raise UnfitTextError("unfit-choice")
    require_safe_restatement(context, render_deed(catalog, story.hero, deed), story, "unfit-choice")
    entity = lexicon.find_introduced_entity(deed, split_words(page.text), needs_cue=False)
    fact = Fact("deed", deed, lexicon.get_approach(lexicon.convert_to_label(deed)), entity)
    emoji = [lexicon.noun_emoji[noun] for noun in lexicon.find_pictured_nouns(deed)]
    return Choice(capitalize_first(text), next(iter(emoji), TYPED_EMOJI), fact, origin="typed")
