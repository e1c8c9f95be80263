"""The HTML report: one file, with no script and nothing fetched."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from slotstream_training.tables import Table

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 66rem; margin: 2rem auto;
       padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d0d7de }
p { max-width: 48rem; color: #454c54 }
img { max-width: 100% }
.table { max-height: 32rem; overflow: auto; margin: 1.25rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; white-space: nowrap }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #e6eaef; white-space: nowrap }
th { position: sticky; top: 0; background: #f6f8fa }
th:first-child, td:first-child { text-align: left }
"""


class Section(NamedTuple):
    title: str
    note: str
    tables: Sequence[Table]
    # Description -> SVG.
    plots: Mapping[str, str]


def page(title: str, sections: Sequence[Section]) -> str:
    body = "\n".join(part for section in sections for part in _section(section))
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>\n{body}\n</html>\n"
    )


def _section(section: Section) -> Iterator[str]:
    yield f"<h2>{escape(section.title)}</h2>\n<p>{escape(section.note)}</p>"
    for description, svg in section.plots.items():
        yield f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'
    for table in section.tables:
        header, *rows = table.cells()
        yield f'<div class="table"><table><caption>{escape(table.title)}</caption>{_row("th", header)}'
        yield from (_row("td", row) for row in rows)
        yield "</table></div>"


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
