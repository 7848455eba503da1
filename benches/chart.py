"""Draws the chart in docs/performance.md from the benchmarks' output: chart.py < output > chart.svg"""

import re
import sys
from html import escape

# The start of each panel's title in the output.
PANELS: list[str] = [
    "polled guard, calm",
    "three levels, random",
    "mixed states, news for 1% on each tick, 100000 agents",
    "fuzzy guard",
]
OURS: tuple[str, ...] = ("fsm-runtime", "Crowd", "for_each_by_state")
NOTE: str = "In the first three panels, every peer but the nested statig is flattened by hand."
ROW: re.Pattern[str] = re.compile(r"  (.+?) +([\d.]+) ns")
WIDTH: int = 720
LABEL_WIDTH: int = 200
ROW_HEIGHT: int = 20

Rows = list[tuple[str, float]]


def read(lines: list[str]) -> dict[str, Rows]:
    tables: dict[str, Rows] = {}
    rows: Rows = []
    for line in lines:
        if row := ROW.match(line):
            rows.append((row[1], float(row[2])))
        else:
            rows = tables.setdefault(line.strip(), [])
    return tables


def panel(title: str, rows: Rows, top: int) -> str:
    scale = (WIDTH - LABEL_WIDTH - 80) / max(nanos for _, nanos in rows)
    parts = [f'<text x="10" y="{top + 14}" font-weight="bold">{escape(title)}</text>']
    for index, (name, nanos) in enumerate(sorted(rows, key=lambda row: row[1]), 1):
        y, width = top + index * ROW_HEIGHT, nanos * scale
        colour = "#2166ac" if name.startswith(OURS) else "#b8b8b8"
        parts += [
            f'<text x="{LABEL_WIDTH - 8}" y="{y + 14}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{y + 2}" width="{width:.1f}" height="{ROW_HEIGHT - 5}" fill="{colour}"/>',
            f'<text x="{LABEL_WIDTH + width + 6:.1f}" y="{y + 14}">{nanos:.1f} ns</text>',
        ]
    return "\n".join(parts)


def main() -> None:
    tables = read(sys.stdin.readlines())
    panels: list[str] = []
    top = 8
    for start in PANELS:
        title = next((title for title in tables if title.startswith(start)), None)
        if title is None:
            sys.exit(f"the output has no benchmark that starts with `{start}`")
        panels.append(panel(title, tables[title], top))
        top += (len(tables[title]) + 2) * ROW_HEIGHT
    panels.append(f'<text x="10" y="{top}">{NOTE}</text>')
    top += ROW_HEIGHT
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top}" font-family="sans-serif" font-size="13">')
    print('<rect width="100%" height="100%" fill="white"/>', *panels, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
