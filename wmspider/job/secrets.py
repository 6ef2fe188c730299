"""Values that may name environment variables, and that must never be shown."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from wmspider.errors import Message, WmspiderError

_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")


@dataclass(frozen=True, slots=True, repr=False)
class Secret:
    """Text from a job file in which `${NAME}` stands for an environment variable."""

    source: str

    @property
    def variables(self) -> list[str]:
        return _VARIABLE.findall(self.source)

    def reveal(self) -> str:
        for name in self.variables:
            if name not in os.environ:
                raise WmspiderError(Message("the environment variable {name} is not set", name=name))
        return _VARIABLE.sub(lambda found: os.environ[found[1]], self.source)

    def __repr__(self) -> str:
        return "Secret(…)"
