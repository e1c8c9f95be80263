"""The bundles that ship with slotstream, one folder each."""
