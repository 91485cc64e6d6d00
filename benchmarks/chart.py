"""Draws a race."""

import math
from html import escape

from race import Race

WIDTH = 1100
LINE = 18
DOUBLING = 45  # the pixels by which a bar grows when its ratio doubles
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)
BARS_LEFT, TIMES_LEFT = 260, 640


def x_of(ratio: float) -> float:
    return BARS_LEFT + DOUBLING * math.log2(min(max(ratio, TICKS[0]), TICKS[-1]) / TICKS[0])


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def chart(race: Race, title: str, hardware: str) -> str:
    """An SVG with each case's times, and a bar for its ratio on a logarithmic scale."""
    top = 4 * LINE
    bottom = top + LINE * len(race.laps)
    parts = [
        text(8, LINE, title, ' font-size="14" font-weight="bold"'),
        text(8, 2 * LINE, f"Speed against the fastest of the others, on {hardware}. {race.note}".rstrip()),
        text(TIMES_LEFT, top - 6, "milliseconds", ' fill="#666"'),
    ]
    for tick in TICKS:
        label = text(x_of(tick), top - 6, f"{tick}x", ' text-anchor="middle" fill="#666"')
        parts.append(f'<path d="M{x_of(tick):.0f} {top}V{bottom}" stroke="#ddd"/>{label}')
    for index, lap in enumerate(race.laps):
        y = top + LINE * index
        bar = ""
        if ratio := lap.ratio():
            start, end = sorted((x_of(1), x_of(ratio)))
            bar = (
                f'<rect x="{start:.0f}" y="{y + 2}" width="{end - start:.0f}" height="{LINE - 4}" '
                f'fill="{"#2b6cb0" if ratio >= 1 else "#c53030"}"/>{text(end + 5, y + 13, f"{ratio:.2f}x")}'
            )
        parts.append(text(8, y + 13, lap.name) + bar + text(TIMES_LEFT, y + 13, lap.times()))
    size = f'width="{WIDTH}" height="{bottom + 8}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
