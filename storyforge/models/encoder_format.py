"""Constants of the sentence encoder's GGUF that its converter and its readers share."""

# Of 12. The last layers specialize in paraphrase, and classify worse than the eighth.
LAYER_COUNT = 8
# The GGUF metadata key of the tokenizer's pieces and scores.
VOCABULARY_KEY = "storyforge.vocabulary"
