"""Downloader and spider middlewares. `settings.py` says why each replaces a stock one."""
