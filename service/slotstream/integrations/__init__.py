"""Plugs for bot frameworks. Each framework's module needs the extra of its name."""
