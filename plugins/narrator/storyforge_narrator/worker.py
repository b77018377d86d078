"""The synthesis subprocess. It answers each pickled text with a pickled result until EOF."""

import os
import pickle
import sys

import psutil

from storyforge.hooks import Speech
from storyforge_narrator.synthesizer import Synthesizer
from storyforge_narrator.voice import get_voice_directory

# Against a busy story model this gets about a quarter of a core, and speech needs an eighth.
# At 19 it would get under 2%, and the narration would stall whenever a page is being prefetched.
NICE_VALUE = 5


def lower_priority() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICE_VALUE)


def serve_requests() -> None:
    # Native libraries print to descriptor 1, which would corrupt the results.
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    synthesizer = Synthesizer(get_voice_directory())
    lower_priority()
    while True:
        try:
            text = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        result: Speech | str
        try:
            result = synthesizer.synthesize_speech(text)
        except Exception as error:
            result = repr(error)
        pickle.dump(result, results)
        results.flush()


if __name__ == "__main__":
    serve_requests()
