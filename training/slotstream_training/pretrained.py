"""Builds a subword table from a sentence encoder on the Hugging Face hub. Needs the `vectors` extra.

python -m slotstream_training.pretrained MODEL OUT.npz [--script LATIN]
"""

import argparse
import unicodedata
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from slotstream.text.tokens import fold
from slotstream.text.vectors import CONTINUES, Vectors

WIDTH = 128
# In standard deviations: the range that eight bits cover.
CLIP = 5.0
_STARTS_WORD = "▁"


def spelt_pieces(vocabulary: dict[str, int], script: str) -> dict[str, int]:
    """As `Vectors` looks them up: folded, and marked in WordPiece's way. The commoner of two alike is kept."""
    sentence_piece = any(piece.startswith(_STARTS_WORD) for piece in vocabulary)
    pieces: dict[str, int] = {}
    for piece, number in sorted(vocabulary.items(), key=lambda item: item[1]):
        if sentence_piece:
            piece = piece[1:] if piece.startswith(_STARTS_WORD) else CONTINUES + piece
        word = fold(piece.removeprefix(CONTINUES))
        if word.isalnum() and all(unicodedata.name(c, "").startswith((script, "DIGIT")) for c in word):
            pieces.setdefault(fold(piece), number)
    return pieces


@torch.no_grad()
def build_vectors(model_name: str, script: str = "") -> Vectors:
    """Each piece is encoded alone, then the table is reduced by PCA and quantised."""
    tokenizer, model = AutoTokenizer.from_pretrained(model_name), AutoModel.from_pretrained(model_name).eval()
    pieces = spelt_pieces(tokenizer.get_vocab(), script)
    ids = torch.tensor([[tokenizer.cls_token_id, n, tokenizer.sep_token_id] for n in pieces.values()])
    table = torch.cat([model(chunk).last_hidden_state.mean(1) for chunk in ids.split(512)])
    table = torch.nn.functional.normalize(table, dim=1)
    left, strengths, _ = torch.linalg.svd(table - table.mean(0), full_matrices=False)
    # Half whitened: the first components mostly tell how frequent a piece is.
    table = left[:, :WIDTH] * strengths[:WIDTH].sqrt()
    quantised = (table / table.std() * 127 / CLIP).round().clamp(-127, 127).to(torch.int8)
    return Vectors(list(pieces), quantised.numpy(), CLIP / 127)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("out", type=Path)
    parser.add_argument("--script", default="", help="keep only letters whose Unicode name starts so")
    arguments = parser.parse_args()
    build_vectors(arguments.model, arguments.script.upper()).save(arguments.out)
