"""The commands that work on labelled data. Each module has a `main(argv)`."""
