"""A web monitor that understands language."""

__version__ = "0.1.0"
