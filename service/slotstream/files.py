"""Reads the JSON, YAML and JSON Lines files that people write, and names the place of any mistake."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar

import yaml
from pydantic import AfterValidator

from slotstream.errors import InvalidFile

_YAML_HINT = "; check the indentation, and put quotes around any text with [ ] { } : or ? in it"


def expanded(path: str | Path) -> Path:
    """No shell expands a `~` in Python or in a .env file. Path.expanduser would raise for an unknown user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


UserPath = Annotated[Path, AfterValidator(expanded)]


class _TextLoader(yaml.SafeLoader):
    """YAML 1.1 reads a bare `no` as false, `12:30` as 750 and `010` as 8. Here all but null is text."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=_twice(key.value), problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InvalidFile(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidFile(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def read_document(path: Path) -> object:
    """A JSON file or, by its suffix, a YAML file, whose scalars all stay text."""
    text = read_text(path)
    if path.suffix.lower() not in (".yaml", ".yml"):
        return _parse_json(text, path)
    try:
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        place = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = _YAML_HINT if isinstance(error, yaml.parser.ParserError) else ""
        raise InvalidFile(f"{path}{place}: not valid YAML: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InvalidFile(f"{path}: not valid YAML: {error}") from None


def read_json_lines(path: Path) -> Iterator[tuple[int, object]]:
    """Each line's number, from 1, and its value. Blank lines are skipped."""
    # Not splitlines(): JSON strings may hold U+2028 and other separators unescaped.
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield number, _parse_json(line, path, number)


def locate(path: Path, keys: Sequence[str | int]) -> str:
    """`file, line N` for the entry that `keys` lead to in a document, or for the nearest one around it."""
    try:
        # JSON is YAML, but for tabs.
        node = yaml.compose(read_text(path).replace("\t", " "), _TextLoader)
    except (yaml.YAMLError, RecursionError):
        return str(path)
    line = node.start_mark.line if node else 0
    for key in keys:
        if isinstance(node, yaml.MappingNode) and (found := [p for p in node.value if p[0].value == key]):
            line, node = found[0][0].start_mark.line, found[0][1]
        elif isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
            node = node.value[key]
            line = node.start_mark.line
        else:
            break
    return f"{path}, line {line + 1}"


def _parse_json(text: str, path: Path, line: int | None = None) -> object:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cause = f"{error.msg} at column {error.colno}" + (
            "; each line must be one whole value" if line else ""
        )
        raise InvalidFile(f"{path}, line {line or error.lineno}: not valid JSON: {cause}") from None
    except (ValueError, RecursionError) as error:
        raise InvalidFile(f"{path}{f', line {line}' if line else ''}: {error}") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    mapping: dict[str, object] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(_twice(key))
        mapping[key] = value
    return mapping


def _twice(key: str) -> str:
    return f"the key {key!r} appears twice, so one entry would be lost"
