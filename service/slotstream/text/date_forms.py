"""The forms that a date can take, as patterns over an utterance's shape.

In a shape each word is two characters, its part in a date and the gap after it: "March 3rd, 2027" is `M d+s,y|`.
`Language.calendar` says which words play which part.

    d one or two digits    y a year in digits    p 3.4        n a number word   T twenty, thirty  E nineteen
    O an ordinal word      s an ordinal's end    K thousand   & and             x am, pm          _ anything else
    M a month              W a weekday           N today      R tomorrow        Q now             V evening
    S this, next, last     g following           U days       w weeks           m months          z years
    F from                 A after               B before     L later           G ago             r to, until
    t the                  f of                  i in         o on              D for             a a    c couple

Gaps are a space, `+` for none, `/`, `-`, `.`, `=` for a dash between spaces, `,`, `:` for a full stop, or `|`.
"""

import re
from functools import cache, lru_cache

_NUMBER = "(?:T[ -]n|[dnTE])"
_ORDINAL = r"(?:d\+s|T[ -]O|O)"
_DAY = f"(?:{_ORDINAL}|{_NUMBER})"
_NO_HOUR = "(?![ +]x|/)"
_TO = "(?: r |[-=])"
_MONTH = "[ +-](?:f )?(?P<month>M)"
_YEAR = (
    f"(?:[ ,:-](?:f )?(?P<year>y|[TE] T(?:[ -]n)?|n K(?: &)?(?: {_NUMBER})?){_NO_HOUR}|[ ,](?P<shift>S) z"
    # A range's year comes after its end: "March 3 to April 2, 2028".
    f"|(?={_TO}(?:t )?(?:{_DAY} (?:f )?)?(?P<end_month>M)?[ :]?{_DAY}?[ ,](?P<end_year>y)))?"
)
_WEEKDAY = "(?:(?:S )?(?P<weekday>W)[ ,:])?"
_SPAN = f"(?P<count>{_NUMBER}|a c(?: f)?|a)[ +](?P<unit>[Uwmz])"
# "For two days from Friday" is how long, and not when.
_FROM = (
    f"(?:(?!(?<=D ){_NUMBER} U F [^NQ])(?:(?:i )?{_SPAN}|t (?=U [AB])U|U(?= [AB] R))"
    " (?P<direction>[FAB]|(?<=w )o) )?"
)
_NUMBERED = (
    r"(?P<year>y)[-/](?P<month>d)[-/](?P<day>d)",
    r"(?P<numeric>d/d(?:/[yd])?|d-d-[yd]|p\.[yd])",
    # The start of "3rd to 8th of March".
    f"(?:t )?(?P<day>{_DAY})(?={_TO}(?:t )?(?P<end_day>{_DAY}){_MONTH}{_YEAR})",
    # "For 2 March 3rd" has a count in front.
    f"(?:t )?(?P<day>{_ORDINAL}|{_NUMBER}(?!.M.{_ORDINAL})){_MONTH}{_YEAR}",
    f"(?P<month>M)[ +:-](?:t )?(?P<day>{_DAY}){_NO_HOUR}{_YEAR}",
    f"(?:t )?(?P<day>{_ORDINAL}) (?:f )?(?P<shift>S) m",
    f"(?:t |(?=d)|(?<=W[ ,]))(?P<day>{_ORDINAL})",
)
_FORMS = (
    *(_FROM + _WEEKDAY + form for form in _NUMBERED),
    # The end of "March 3-8".
    rf"(?:(?<=M [dn]-)|(?<=M [dn] r )|(?<=M d\+s-)|(?<=M d\+s r )|(?<=M d=)(?=d[^ ]))(?P<day>{_NUMBER}){_NO_HOUR}",
    _FROM + "(?P<weekday>W)[ ,](?:f )?(?P<week>S) w",
    _FROM + "(?P<week>S) w[ ,](?:o )?(?P<weekday>W)",
    "(?:t )?(?P<weekday>W) A (?P<after_next>S)(?! [wmW])",
    _FROM + "(?:(?:S )?(?P<shift>S) )?(?P<weekday>W)",
    _FROM + "(?P<relative>[RN]|(?<=F )Q)",
    "(?P<nearby>S) V",
    "(?:t )?(?P<nearby>[Sg]) U",
    "t U (?P<later>A)",
    f"i {_SPAN}(?! [LGAB])",
    f"{_SPAN} (?:(?P<later>[LA])|(?P<direction>G))",
)
_RUN = re.compile(r"(?:[A-Za-z&].)+")


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(form) for form in _FORMS]


def find_forms(shape: str) -> list[tuple[int, re.Match[str]]]:
    """The longest forms from left to right, each with the word from which its match's positions count."""
    return [(run.start() // 2, match) for run in _RUN.finditer(shape) for match in _in_run(run[0])]


@lru_cache(maxsize=2048)
def _in_run(run: str) -> list[re.Match[str]]:
    found, at = [], 0
    while at < len(run):
        matches = filter(None, (pattern.match(run, at) for pattern in _patterns()))
        if longest := max(matches, key=lambda match: match.end(), default=None):
            found.append(longest)
        at = longest.end() + 1 if longest else at + 2
    return found
