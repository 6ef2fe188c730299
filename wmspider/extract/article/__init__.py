"""A document understood as an article: the role of each block, its title, date, authors and address."""

from wmspider.extract.article.model import Article, ArticleSelectors, Obstacle, Role
from wmspider.extract.article.reader import read_article

__all__ = ["Article", "ArticleSelectors", "Obstacle", "Role", "read_article"]
