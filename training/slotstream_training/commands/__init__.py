"""The commands that work on labelled data. Each command's module has a `main(argv)`."""
