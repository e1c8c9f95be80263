"""The feature network: from words to the local energy of each slot's sources."""
