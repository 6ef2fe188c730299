import asyncio
from dataclasses import replace

import pytest

from wmspider.pipelines.alert import Alert
from wmspider.pipelines.locate import Locate
from wmspider.pipelines.lookup import Lookup
from wmspider.pipelines.normalize import Normalize
from wmspider.pipelines.tokenize import Tokenize
from wmspider.run.opening import open_run
from wmspider.run.supervisor import Supervisor


@pytest.fixture
def run(workspace):
    """One run in this process: `run(*items, **parts)` takes the items through the pipelines.

    `parts` replace those of the run's context. Returns the context.
    """
    from scrapy.exceptions import DropItem

    def run(*items, before=lambda context: None, **parts):
        context = replace(open_run(workspace.home, workspace.load())[0], **parts)
        before(context)
        stages = [stage(context) for stage in (Normalize, Tokenize, Lookup, Locate, Alert)]

        async def process(item):
            for stage in stages:
                item = await stage.process_item(item)

        async def process_all():
            results = await asyncio.gather(*map(process, items), return_exceptions=True)
            await context.writer.flush()
            for error in results:
                if error and not isinstance(error, DropItem):
                    raise error

        asyncio.run(process_all())
        Supervisor(context).close()
        return context

    return run
