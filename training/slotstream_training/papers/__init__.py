"""The systems of Trinh, Ross and Kelleher (2018) and of Trinh's thesis (2023). See docs/method.md."""
