from wmspider.fst import Matcher, interrupt


class SlowMatcher:
    """A real matcher, on whose `clock` each "sporo" in a text takes a second. It can be interrupted."""

    def __init__(self, expression="<<^Tadić>>"):
        self._matcher, self._now = Matcher.from_expression(expression), 0
        self.lookup, self.tokenize = self._matcher.lookup, self._matcher.tokenize
        self.searched = []
        self.promising = list

    def clock(self):
        return self._now

    def locate(self, batch, budget=None):
        self.searched += batch.texts
        for _ in range(sum(text.count("sporo") for text in batch.texts)):
            self._now += 1
            interrupt.check()
        return self._matcher.locate(batch, budget)
