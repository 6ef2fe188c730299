"""The route table as addresses to request, so that no test has to name the routes."""

import re
from itertools import product


def paths_of(rule, name="news", number=1, **others):
    """The rule's paths, one for each choice of an `any`. A text that `others` does not give is `name`."""
    others = {"filename": "app.js"} | others
    parts = []
    for literal, converter, argument in re.findall(r"([^<]*)(?:<(?:([^>]*):)?(\w+)>)?", rule.rule):
        values = [others.get(argument, number if converter in ("id", "int") else name) if argument else ""]
        if converter.startswith("any("):
            values = re.findall(r"[\w.-]+", converter[4:])
        parts.append([f"{literal}{value}" for value in values])
    return ["".join(chosen) for chosen in product(*parts)]


def every_route(client, **values):
    """Each endpoint, method and path."""
    for rule in client.application.url_map.iter_rules():
        yield from product([rule.endpoint], sorted(rule.methods), paths_of(rule, **values))
