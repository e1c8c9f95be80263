r"""A small generative grammar whose rules are looked up through a chain of scopes.

    @area price              the rules below belong to these scopes; a bare @ is the global one
    post: in the {v}         a rule; a second definition adds to the first
      3* (near|by) [the] x   more alternatives, here with a weight, a choice and an optional part
      this | that            two alternatives on one line
      <want> <old.post>      a rule of the same subject, and one of the subjects linked as `old`
      <^>                    whatever the next scope in the chain says

Several subjects under one link are joined by the rule `<rule>_join`. A backslash escapes a character.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Reference:
    link: str
    rule: str


@dataclass(frozen=True, slots=True)
class Hole:
    name: str


Phrase: TypeAlias = tuple["str | Reference | Hole | list[Phrase]", ...]

_TOKEN = re.compile(r"\\.|<[^<>]+>|\{\w+\}|[()\[\]|]|[^\\<{()\[\]|]+")
_HEADER = re.compile(r"(\w+):(.*)")
_WEIGHT = re.compile(r"(\d+)\* ")
_INHERIT: Phrase = (Reference("", "^"),)


def _alternatives(tokens: list[str], closer: str | None) -> list[Phrase]:
    """Consumes `tokens`, which are in reverse order, up to and including `closer`."""
    found: list[list[str | Reference | Hole | list[Phrase]]] = [[]]
    while (token := tokens.pop() if tokens else None) != closer:
        if token is None or token in ")]":
            raise ValueError("unbalanced brackets")
        if token == "|":
            # Spaces are part of a bracketed alternative, but only set off those of a line.
            if closer is None:
                if found[-1] and isinstance(last := found[-1][-1], str):
                    found[-1][-1] = last.rstrip()
                if tokens:
                    tokens[-1] = tokens[-1].lstrip() or "\\"
            found.append([])
        elif token == "(":
            found[-1].append(_alternatives(tokens, ")"))
        elif token == "[":
            present = _alternatives(tokens, "]")
            found[-1].append([*present, *[()] * len(present)])
        elif token[0] == "<":
            link, _, rule = token[1:-1].rpartition(".")
            found[-1].append(Reference(link, rule))
        else:
            found[-1].append(Hole(token[1:-1]) if token[0] == "{" else token.removeprefix("\\"))
    return [tuple(node for node in nodes if node != "") for nodes in found]


class Rules(dict[str, list[Phrase]]):
    """The rules as one chain of scopes sees them, resolved on first use."""

    def __init__(self, grammar: "Grammar", scopes: tuple[str, ...]) -> None:
        self._own = grammar.scopes.get(scopes[0] if scopes else "", {})
        self._parent = grammar.rules(scopes[1:]) if scopes else None
        self.names: frozenset[str] = frozenset(self._own).union(
            () if self._parent is None else self._parent.names
        )

    def __missing__(self, rule: str) -> list[Phrase]:
        inherited = self._parent[rule] if self._parent is not None and rule in self._parent.names else []
        if rule not in self._own and not inherited:
            raise KeyError(f"the grammar has no rule <{rule}>")
        own = self._own.get(rule, [_INHERIT])
        kept = [phrase for phrase in own if phrase != _INHERIT]
        self[rule] = (
            kept + [(inherited,)] * (len(own) - len(kept)) if kept and inherited else kept or inherited
        )
        return self[rule]


class Grammar:
    def __init__(self) -> None:
        self.scopes: dict[str, dict[str, list[Phrase]]] = {}
        self._chains: dict[tuple[str, ...], Rules] = {}

    def read(self, text: str, source: str) -> None:
        scopes, rule = [""], ""
        for number, line in enumerate(text.splitlines(), 1):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            if line.startswith("@"):
                scopes = line[1:].split() or [""]
                continue
            if header := _HEADER.fullmatch(line):
                rule, line = header.groups()
            line, weight = line.strip(), 1
            if match := _WEIGHT.match(line):
                line, weight = line[match.end() :], int(match[1])
            try:
                phrases = _alternatives(_TOKEN.findall(line)[::-1], None) if line else []
            except ValueError as error:
                raise ValueError(f"{source}, line {number}: {error}") from None
            for scope in scopes:
                self.add(scope, rule, phrases * weight)

    def add(self, scope: str, rule: str, phrases: Sequence[Phrase]) -> None:
        """Extends a rule. Chains that were already asked for do not see the change."""
        self.scopes.setdefault(scope, {}).setdefault(rule, []).extend(phrases)

    def rules(self, scopes: tuple[str, ...]) -> Rules:
        """`scopes` runs from the most particular to the most general; the global scope follows."""
        if scopes not in self._chains:
            self._chains[scopes] = Rules(self, scopes)
        return self._chains[scopes]


@dataclass(slots=True)
class Subject:
    """What a phrase is about: the rules that word it, text for their holes, and related subjects."""

    rules: Rules
    holes: Mapping[str, str]
    links: Mapping[str, Sequence["Subject"]]

    def say(self, rule: str, random: Callable[[], float]) -> str:
        out: list[str] = []
        _emit((self.rules[rule],), self, random, out)
        return "".join(out)


def _emit(phrase: Phrase, subject: Subject, random: Callable[[], float], out: list[str]) -> None:
    for node in phrase:
        if isinstance(node, str):
            out.append(node)
        elif isinstance(node, list):
            _emit(node[int(random() * len(node))], subject, random, out)
        elif isinstance(node, Hole):
            out.append(subject.holes[node.name])
        elif not node.link:
            options = subject.rules[node.rule]
            _emit(options[int(random() * len(options))], subject, random, out)
        else:
            for position, other in enumerate(subject.links[node.link]):
                if position:
                    _emit((subject.rules[node.rule + "_join"],), subject, random, out)
                _emit((other.rules[node.rule],), other, random, out)
