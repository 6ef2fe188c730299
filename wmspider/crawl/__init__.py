"""Scrapy components. The rules that they apply are in `frontier`, `net` and `run`."""
