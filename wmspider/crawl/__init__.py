"""The parts of a run. `preflight`, `fetch` and `artifacts` can be imported without Scrapy."""
