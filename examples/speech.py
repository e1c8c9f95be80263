"""Feeds a recogniser's growing transcripts into the stream. Each sound file is one turn of up to 30 seconds.

pip install -r examples/speech-requirements.txt
slotstream serve &
espeak-ng -s 130 -w turn.wav "I am looking for a cheap restaurant in the north"
python examples/speech.py turn.wav
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import numpy as np
import soundfile
import soxr
from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

from slotstream import Client, Reply, SlotstreamError

RATE = 16_000
# Whisper hears this much at once, and would silently drop the rest.
LONGEST_SECONDS = 30


class Recogniser:
    def __init__(self, name: str) -> None:
        # It would otherwise warn about its own settings at every partial.
        logging.set_verbosity_error()
        self._processor = WhisperProcessor.from_pretrained(name)
        self._model = WhisperForConditionalGeneration.from_pretrained(name)

    def transcribe(self, sound: np.ndarray) -> str:
        heard = self._processor(sound, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True)
        # On a cut-off word Whisper can repeat itself without end. Nobody says ten tokens a second.
        tokens = self._model.generate(**heard, language="en", max_new_tokens=8 + 10 * len(sound) // RATE)
        return str(self._processor.decode(tokens[0], skip_special_tokens=True)).strip()


def read(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        channels, rate = soundfile.read(file, dtype="float32", always_2d=True)
    if len(channels) > LONGEST_SECONDS * rate:
        raise ValueError(f"{path} is longer than {LONGEST_SECONDS} seconds.")
    return soxr.resample(channels.mean(axis=1), rate, RATE)


def so_far(sound: np.ndarray, seconds: float) -> Iterator[np.ndarray]:
    """What a microphone would have delivered after each step, short of the whole."""
    step = max(1, int(seconds * RATE))
    return (sound[:end] for end in range(step, len(sound), step))


def show(text: str, reply: Reply) -> None:
    slots = " ".join(f"{slot}={value} ({reply.confidence[slot]:.2f})" for slot, value in reply.state.items())
    print(f"{'stored ' if reply.final else 'partial'}  {text:<60}  {slots}".rstrip(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--url", default=os.environ.get("SLOTSTREAM_URL", "http://127.0.0.1:8000"))
    parser.add_argument("--session", default=uuid4().hex)
    parser.add_argument("--whisper", default="openai/whisper-tiny", help="a name on the hub, or a folder")
    parser.add_argument("--step", default=0.7, type=float, help="seconds of sound between partials")
    options = parser.parse_args()

    sounds = [read(path) for path in options.files]
    recogniser = Recogniser(options.whisper)
    client = Client(options.url, api_key=os.environ.get("SLOTSTREAM_API_KEY"))
    with client, client.stream(options.session) as stream:
        for sound in sounds:
            # Each transcript replaces the last, so a word that the recogniser takes back leaves no trace.
            for text in map(recogniser.transcribe, so_far(sound, options.step)):
                show(text, stream.partial(text))
            text = recogniser.transcribe(sound)
            show(text, stream.commit(text))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, soundfile.SoundFileError, SlotstreamError) as error:
        raise SystemExit(str(error)) from None
