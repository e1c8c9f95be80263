"""Labelled dialogues made up from a schema. The phrasing lives in one folder of data files per language."""

from slotstream_training.synthesis.synthesiser import Synthesiser

__all__ = ["Synthesiser"]
