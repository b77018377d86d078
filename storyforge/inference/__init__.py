"""The LanguageModel protocol and the llama.cpp backends."""

import logging

# llama-cpp-python maps log levels incorrectly, so only a level above CRITICAL silences it.
logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)
