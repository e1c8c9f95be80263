"""Makes a schema from a Rasa project, and says what it had to guess or leave behind."""

from slotstream_training.rasa.convert import import_project

__all__ = ["import_project"]
