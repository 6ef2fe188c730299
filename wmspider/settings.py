"""Scrapy's settings. Those that depend on the job are set in `crawl/configuration.py`."""

from wmspider.net.identity import PRODUCT
from wmspider.net.identity import USER_AGENT as USER_AGENT

BOT_NAME = PRODUCT
SPIDER_MODULES = ["wmspider.spiders"]
COMMANDS_MODULE = "wmspider.crawl.commands"
SCHEDULER = "wmspider.crawl.scheduler.PageScheduler"

ITEM_PIPELINES = {
    "wmspider.pipelines.normalize.Normalize": 100,
    "wmspider.pipelines.tokenize.Tokenize": 200,
    "wmspider.pipelines.lookup.Lookup": 300,
    "wmspider.pipelines.locate.Locate": 400,
    "wmspider.pipelines.alert.Alert": 500,
}
SPIDER_MIDDLEWARES = {
    "wmspider.crawl.middlewares.deltafetch.Revisits": 950,
    # It marks requests for the stock scheduler alone.
    "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
    # The spider must see 304s, redirects and errors.
    "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
    # A Referer would tell other sites what a private job reads.
    "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
    # The frontier limits URLs, and counts levels by the shortest path, not by the first.
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
    # It costs time on every link, to warn of copying `meta`, which the spider never does.
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
}
DOWNLOADER_MIDDLEWARES = {
    "wmspider.crawl.middlewares.robots.Robots": 100,
    "wmspider.crawl.middlewares.render.Rendering": 200,
    "wmspider.crawl.middlewares.headers.Headers": 400,
    "wmspider.crawl.middlewares.retry.Retries": 550,
    # It knows no ports, and loses a seed that moves to another host. The frontier keeps the scope.
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    # It takes a failing robots.txt to allow everything, and ignores Crawl-delay.
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    # Headers sends these, and keeps secrets to the job's own site.
    "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": None,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": None,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": None,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
    # It downloads a list of suffixes, blocking, at the first cookie.
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    # The handler sets the job's timeout.
    "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": None,
    # It tries again at once, whatever Retry-After says.
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    # They lose a page that refreshes, or redirects to itself, and hide the target from the frontier.
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
}
EXTENSIONS = {
    "wmspider.crawl.extensions.feeds.Feeds": 0,
    "wmspider.crawl.extensions.lifecycle.Lifecycle": 0,
    "wmspider.crawl.extensions.sniffing.Sniffing": 0,
    # Feeds wraps it: alone, it only logs a failure and lets the run succeed.
    "scrapy.extensions.feedexport.FeedExporter": None,
    # The store lets the next run go on.
    "scrapy.extensions.spiderstate.SpiderState": None,
}
DOWNLOAD_HANDLERS = {
    "http": "wmspider.crawl.download.GuardedHandler",
    "https": "wmspider.crawl.download.GuardedHandler",
    # No link may lead anywhere but to the web.
    **dict.fromkeys(("data", "file", "ftp", "s3")),
}
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"
# A run opens no port.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# The scheduler limits each site's share of these, and the download handler keeps the delay.
CONCURRENT_REQUESTS = 16
CONCURRENT_REQUESTS_PER_DOMAIN = 16
# Scrapy starts this many tasks for every response, and a response gives one page.
CONCURRENT_ITEMS = 1
DOWNLOAD_WARNSIZE = 0
WARN_ON_GENERATOR_RETURN_VALUE = False

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {
    "csv": "wmspider.crawl.exporters.CsvExporter",
    "xml": "wmspider.crawl.exporters.XmlExporter",
}

LOG_LEVEL = "INFO"
LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"
LOG_FORMATTER = "wmspider.crawl.logs.Formatter"
LOG_VERSIONS: list[str] = []
STATS_DUMP = False
