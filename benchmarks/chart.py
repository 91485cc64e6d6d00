"""Draws the workload's results."""

import math
from html import escape


def speed_chart(sets: dict[str, dict[str, float]]) -> str:
    """An SVG of how many times faster sortie is than the fastest peer, on a logarithmic scale."""
    left, doubling, line = 190, 100, 18
    parts, y = [], 50

    def x_of(ratio: float) -> float:
        return left + doubling * (math.log2(ratio) + 0.5)

    for title, ratios in sets.items():
        parts.append(f'<text x="8" y="{y + 12}" font-weight="bold">{escape(title)}</text>')
        for name, ratio in ratios.items():
            y += line
            start, end = sorted((x_of(1), x_of(ratio)))
            parts.append(
                f'<text x="24" y="{y + 12}">{escape(name)}</text>'
                f'<rect x="{start:.0f}" y="{y + 1}" width="{end - start:.0f}" height="{line - 4}" '
                f'fill="{"#2b6cb0" if ratio >= 1 else "#c53030"}"/>'
                f'<text x="{end + 5:.0f}" y="{y + 12}">{ratio:.1f}x</text>'
            )
        y += line + 10
    grid = "".join(
        f'<path d="M{x_of(tick):.0f} 48V{y}" stroke="#ddd"/>'
        f'<text x="{x_of(tick):.0f}" y="43" text-anchor="middle" fill="#666">{tick}x</text>'
        for tick in (1, 2, 4, 8, 16, 32)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{y}" font-family="sans-serif" font-size="12">\n'
        '<rect width="100%" height="100%" fill="white"/>\n'
        '<text x="8" y="20" font-size="14">Speed against the fastest of DuckDB, PostgreSQL and SQLite</text>\n'
        + "\n".join([grid, *parts])
        + "\n</svg>\n"
    )
