"""The global energy and its inference loop."""
