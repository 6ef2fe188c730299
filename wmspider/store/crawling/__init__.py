"""The state of crawling: runs, pages and bookmarks."""
