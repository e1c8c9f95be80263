"""The transport-neutral core: what each request does to a session, and how a batch of them is run."""
