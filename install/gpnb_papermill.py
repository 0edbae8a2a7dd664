"""Lets papermill write a notebook's parameters in Go.

papermill has no entry point for translators, so this module is named as the
home of an engine, and registers the translator when it is imported.
"""

import json
import math
from collections.abc import Iterable

from papermill.engines import NBClientEngine
from papermill.translators import papermill_translators

__all__ = ["NBClientEngine"]


def go_type(value: object) -> str:
    if isinstance(value, list):
        return "[]" + common_type(value)
    if isinstance(value, dict):
        return "map[string]" + common_type(value.values())
    scalars: dict[type, str] = {bool: "bool", int: "int", float: "float64", type(None): "any"}
    return scalars.get(type(value), "string")


def common_type(values: Iterable[object]) -> str:
    types = {go_type(v) for v in values}
    if len(types) == 1:
        return types.pop()
    widened = {t.replace("int", "float64") for t in types}
    return widened.pop() if len(widened) == 1 else "any"


def literal(value: object, type_: str = "any") -> str:
    if type_ == "any":
        type_ = go_type(value)
    if isinstance(value, list):
        element = type_.removeprefix("[]")
        return type_ + "{" + ", ".join(literal(v, element) for v in value) + "}"
    if isinstance(value, dict):
        element = type_.removeprefix("map[string]")
        pairs = (f"{literal(str(k))}: {literal(v, element)}" for k, v in value.items())
        return type_ + "{" + ", ".join(pairs) + "}"
    if value is None:
        return "any(nil)"
    if isinstance(value, float) and not math.isfinite(value):
        return "math.NaN()" if math.isnan(value) else f"math.Inf({1 if value > 0 else -1})"
    return json.dumps(value, ensure_ascii=False, default=str)


class GoTranslator:
    @classmethod
    def codify(cls, parameters: dict[str, object], comment: str = "Parameters") -> str:
        lines = [f"{name} := {literal(value)}\n" for name, value in parameters.items()]
        return f"// {comment}\n" + "".join(lines)

    @classmethod
    def inspect(cls, parameters_cell: object) -> list[object]:
        raise NotImplementedError  # papermill then accepts any parameter


papermill_translators.register("go", GoTranslator)
