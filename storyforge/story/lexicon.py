"""A locale's verbs and nouns: what a choice does, what it introduces, and its emoji."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from storyforge.story.kit import GENDERS, Category, Gender
from storyforge.story.language import Grammar, split_words
from storyforge.story.lines import capitalize_first, lowercase_first
from storyforge.story.state import Entity

# The key in `EntityLists.articles` of the forms for a phrase that has no listed article.
NO_ARTICLE = "none"
MAX_VERB_WORD_COUNT = 2


@dataclass(frozen=True, slots=True)
class Article:
    """`forms` maps a form's name to the words that replace the article, as in `de = "do"`."""

    forms: dict[str, str]
    gender: Gender | None = None
    is_plural: bool = False


def parse_article(entry: str | Mapping[str, str]) -> Article:
    forms = {"name": entry} if isinstance(entry, str) else dict(entry)
    gender = next((gender for gender in GENDERS if gender == forms.get("gender")), None)
    is_plural = forms.get("number") == "plural"
    return Article(
        {k: v for k, v in forms.items() if k not in ("gender", "number")}, gender, is_plural
    )


@dataclass(frozen=True, slots=True)
class Verb:
    past_tense: str
    emoji: str


@dataclass(frozen=True, slots=True)
class EntityLists:
    """entities.toml, whose comments describe each field."""

    creatures: str = ""
    things: str = ""
    creature_cues: str = ""
    comparisons: str = ""
    determiners: str = ""
    feminine: str = ""
    articles: dict[str, str | dict[str, str]] = field(default_factory=dict)
    approaches: dict[str, str] = field(default_factory=dict)


class Lexicon:
    def __init__(
        self,
        verbs: Mapping[str, Verb],
        noun_emoji: Mapping[str, str],
        lists: EntityLists,
        grammar: Grammar,
    ) -> None:
        """Without `verbs` nothing is conjugated, as when labels are infinitives."""
        self.verbs, self.noun_emoji = verbs, noun_emoji
        self.articles = {key: parse_article(entry) for key, entry in lists.articles.items()}
        self._no_article = self.articles.pop(NO_ARTICLE, Article({}))
        # Reversed, so that the first indefinite article wins a shared definite one.
        self._indefinite_articles = {
            article.forms.get("name", key): key for key, article in reversed(self.articles.items())
        }
        self._determiners = {*split_words(lists.determiners), *self._indefinite_articles}
        self.nouns: dict[Category, frozenset[str]] = {
            "creature": frozenset(split_words(lists.creatures)),
            "thing": frozenset(split_words(lists.things)),
        }
        self.imperatives = {verb.past_tense: imperative for imperative, verb in verbs.items()}
        self._past_tenses = {imperative: verb.past_tense for imperative, verb in verbs.items()}
        self._approaches = {
            verb: approach for approach, text in lists.approaches.items() for verb in text.split()
        }
        self._function_words, self._coordinators = grammar.small_words, grammar.coordinators
        self.feminine_nouns = set(split_words(lists.feminine))
        self._creature_cues = split_words(lists.creature_cues)
        self._comparisons = split_words(lists.comparisons)

    def find_verb(self, label: str) -> str:
        """Return the listed verb that opens `label`, or ""."""
        return _find_leading_phrase(label.split(), self.verbs)

    def can_convert_to_deed(self, label: str) -> bool:
        return not self.verbs or bool(self.find_verb(label))

    def get_approach(self, label: str) -> str:
        return self._approaches.get(self.find_verb(label), "")

    def convert_to_deed(self, label: str) -> str:
        """Turn "Build a bridge" into "built a bridge"."""
        return self._replace_verbs(lowercase_first(label), self._past_tenses)

    def convert_to_label(self, deed: str) -> str:
        """Turn "built a bridge" into "Build a bridge"."""
        return capitalize_first(self._replace_verbs(deed, self.imperatives))

    def create_entity(self, category: Category, phrase: str) -> Entity:
        """The article of `phrase`, as in "a kind cow", gives the gender, number and forms."""
        first_word, _, rest = phrase.partition(" ")
        key = (
            first_word if first_word in self.articles else self._indefinite_articles.get(first_word)
        )
        article, stem = (self.articles[key], rest) if key and rest else (self._no_article, phrase)
        forms = {form: f"{words} {stem}" for form, words in article.forms.items()}
        nouns = self.find_pictured_nouns(phrase)
        emoji = self.noun_emoji[nouns[0]] if nouns else ""
        forms = {"name": phrase, "a": phrase} | forms
        return Entity(category, forms, emoji, article.gender, article.is_plural)

    def convert_articles(self, phrase: str) -> str:
        """Turn "in a castle" into "in the castle", unless the article might have to contract."""
        definite = {
            key: a.forms["name"] for key, a in self.articles.items() if [*a.forms] == ["name"]
        }
        return " ".join(definite.get(word, word) for word in phrase.split())

    def undo_contraction(self, phrase: str) -> str:
        """Remove a preposition that the forms add again: "do escuro" becomes "o escuro"."""
        first_word, _, rest = phrase.partition(" ")
        for article in (*self.articles.values(), self._no_article):
            if rest and first_word in article.forms.values():
                return f"{article.forms.get('name', '')} {rest}".lstrip()
        return phrase

    def guess_gender(self, kind: str) -> Gender:
        """Go by the article of `kind`, or by a noun such as "sister"."""
        is_feminine = not self.feminine_nouns.isdisjoint(split_words(kind))
        return self.create_entity("creature", kind).gender or ("she" if is_feminine else "he")

    def convert_to_definite(self, phrase: str, gender: Gender) -> str:
        """Turn "a dog", "our dog" or "dog" into "the dog"."""
        first_word, _, rest = phrase.partition(" ")
        if rest and first_word.lower() in self.articles:
            return self.create_entity("creature", lowercase_first(phrase)).name
        stem = rest if rest and first_word.lower() in self._determiners else phrase
        keys = (key for key, article in self.articles.items() if article.gender in (gender, None))
        return self.create_entity("creature", f"{next(keys, '')} {stem}".lstrip()).name

    def find_introduced_entity(
        self, label: str, scene_words: Collection[str], *, needs_cue: bool = True
    ) -> Entity | None:
        """Find a listed noun that has an indefinite article in `label` and is new to the scene."""
        for previous, phrase in self._iter_indefinite_phrases(label):
            if phrase[-1] in scene_words:
                continue
            has_cue = previous in self._creature_cues or not needs_cue
            if phrase[-1] in self.nouns["creature"] and has_cue:
                return self.create_entity("creature", " ".join(phrase))
            if phrase[-1] in self.nouns["thing"]:
                return self.create_entity("thing", " ".join(phrase))
        return None

    def find_memorable_entity(self, deed: str) -> Entity | None:
        """Find any pictured noun that has an indefinite article, as in "sang a sleepy song"."""
        phrases = (p for _, p in self._iter_indefinite_phrases(deed) if p[-1] in self.noun_emoji)
        return next((self.create_entity("thing", " ".join(phrase)) for phrase in phrases), None)

    def find_pictured_nouns(self, label: str) -> list[str]:
        """Return the nouns after the first word that have an emoji, without their modifiers.

        In "Blow a toy horn", "toy" is followed by another pictured noun and so modifies it.
        """
        words = split_words(label)[1:]
        return [
            word
            for word, following in zip(words, [*words[1:], ""], strict=False)
            if word in self.noun_emoji and following not in self.noun_emoji
        ]

    def _replace_verbs(self, text: str, replacements: Mapping[str, str]) -> str:
        """Replace the verb that opens `text`, and each one that follows a coordinator."""
        words, output = text.split(), list[str]()
        while words:
            is_verb_position = not output or output[-1] in self._coordinators
            verb = _find_leading_phrase(words, replacements) if is_verb_position else ""
            output.append(replacements[verb] if verb else words[0])
            del words[: len(verb.split()) or 1]
        return " ".join(output)

    def _iter_indefinite_phrases(self, text: str) -> Iterator[tuple[str, list[str]]]:
        """Yield each indefinite noun phrase that is no comparison, with the word before it."""
        words = text.split()
        for start, (previous, word) in enumerate(pairwise(text.lower().split()), 1):
            if word in self.articles and previous not in self._comparisons:
                yield previous, [word, *self._take_noun_phrase(words[start + 1 :])]

    def _take_noun_phrase(self, words: Sequence[str]) -> Sequence[str]:
        """Return the leading words up to a function word that follows a pictured noun."""
        for index, word in enumerate(words):
            if word in self._function_words and index and words[index - 1] in self.noun_emoji:
                return words[:index]
            if word in self.articles or word in self._indefinite_articles:
                return words[:0]
        return words


def _find_leading_phrase(words: Sequence[str], phrases: Collection[str]) -> str:
    """Return the longest of `phrases` that `words` open with, or ""."""
    candidates = (" ".join(words[:n]).lower() for n in range(MAX_VERB_WORD_COUNT, 0, -1))
    return next((candidate for candidate in candidates if candidate in phrases), "")
