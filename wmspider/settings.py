"""Scrapy's settings. Those that depend on the job are set by the spider.

The `…_BASE` tables are replaced, not added to: every run is a new process, and a stock part that is
merely switched off still costs its import.
"""

from wmspider.net.identity import PRODUCT
from wmspider.net.identity import USER_AGENT as USER_AGENT

BOT_NAME = PRODUCT
SPIDER_MODULES = ["wmspider.spiders"]
COMMANDS_MODULE = "wmspider.crawl.commands"
SCHEDULER = "wmspider.crawl.queueing.PageScheduler"

ITEM_PIPELINES = {
    "wmspider.pipelines.normalize.Normalize": 100,
    "wmspider.pipelines.tokenize.Tokenize": 200,
    "wmspider.pipelines.lookup.Lookup": 300,
    "wmspider.pipelines.locate.Locate": 400,
    "wmspider.pipelines.alert.Alert": 500,
}
SPIDER_MIDDLEWARES_BASE = {"wmspider.crawl.deltafetch.Revisits": 100}
DOWNLOADER_MIDDLEWARES_BASE = {
    "wmspider.crawl.robots.Robots": 100,
    "wmspider.crawl.render.Rendering": 200,
    "wmspider.crawl.retry.Retries": 550,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
    "wmspider.crawl.headers.Headers": 700,
}
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "wmspider.crawl.feeds.Feeds": 0,
    "wmspider.crawl.lifecycle.Lifecycle": 0,
}
# With no handler for file:, ftp: or data:, no link can lead anywhere but to the web.
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "wmspider.crawl.download.Downloads")
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# The scheduler limits each site's share of these, and the download handler keeps the delay.
CONCURRENT_REQUESTS = 16
CONCURRENT_REQUESTS_PER_DOMAIN = 16
# Scrapy starts this many tasks for every response, and a response gives one item.
CONCURRENT_ITEMS = 1
DOWNLOAD_WARNSIZE = 0
WARN_ON_GENERATOR_RETURN_VALUE = False

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "wmspider.crawl.feeds.CsvExporter", "xml": "wmspider.crawl.feeds.XmlExporter"}

LOG_LEVEL = "INFO"
LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"
LOG_FORMATTER = "wmspider.crawl.logs.Formatter"
LOG_VERSIONS: list[str] = []
STATS_DUMP = False
