"""The one spider, `monitor`."""
