"""Running a bundle: no I/O, no HTTP and no store."""
