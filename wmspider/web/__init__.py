"""The control centre: a Flask application over the store and the job files."""

from wmspider.web.app import create_app

__all__ = ["create_app"]
