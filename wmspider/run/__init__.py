"""One run of one job, apart from Scrapy: its context, its stop control, its writer and its fault log."""
