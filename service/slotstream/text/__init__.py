"""Text handling, written once for training and serving."""
