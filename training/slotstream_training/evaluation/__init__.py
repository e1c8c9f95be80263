"""Scores a tracker on labelled dialogues."""
