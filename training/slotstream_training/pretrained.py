"""Builds a subword table from a sentence encoder on the Hugging Face hub. Needs the `vectors` extra.

python -m slotstream_training.pretrained MODEL OUT.npz
"""

import argparse
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from slotstream.text.tokens import fold
from slotstream.text.vectors import CONTINUES, Vectors

WIDTH = 128
# In standard deviations: the range that eight bits cover.
CLIP = 5.0


@torch.no_grad()
def build_vectors(model_name: str) -> Vectors:
    """Each WordPiece is encoded alone, then the table is reduced by PCA and quantised."""
    tokenizer, model = AutoTokenizer.from_pretrained(model_name), AutoModel.from_pretrained(model_name).eval()
    pieces = {
        piece: number
        for piece, number in sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
        if (word := piece.removeprefix(CONTINUES)).isalnum() and fold(word) == word
    }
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
    arguments = parser.parse_args()
    build_vectors(arguments.model).save(arguments.out)
