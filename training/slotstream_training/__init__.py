"""Offline work: reading corpora, training, export and evaluation."""
