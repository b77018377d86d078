"""Length limits of story text, which generation and the kit check share."""

MAX_PAGE_WORD_COUNT = 55
MAX_SENTENCE_WORD_COUNT = 20
MAX_CHOICE_WORD_COUNT = 8
