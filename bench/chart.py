"""A bar chart in SVG: a panel for each measure, a bar for each product."""

from collections.abc import Iterator
from html import escape

from bench.measures import Figure

PRODUCTS = ("Anchor", "memory-core", "BM25", "ts_rank_cd")
PANELS = {
    "recall@10": "higher is better",
    "shown recall": "higher is better",
    "search p50": "lower is better",
}
PANEL_WIDTH, PANEL_HEIGHT, LABEL_WIDTH, BAR_WIDTH, ROW = 440, 176, 160, 190, 22


def draw(figures: list[Figure]) -> str:
    panels: dict[str, dict[str, Figure]] = {}
    for measure, direction in PANELS.items():
        for figure in figures:
            subject, _, product = figure.name.partition(": ")
            if subject.startswith(measure) and product.startswith(PRODUCTS):
                panels.setdefault(f"{subject} ({direction})", {})[product] = figure
    compared = [(title, bars) for title, bars in panels.items() if len(bars) > 1]
    width, height = 2 * PANEL_WIDTH, (len(compared) + 1) // 2 * PANEL_HEIGHT
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    for number, (title, bars) in enumerate(compared):
        corner = f"{number % 2 * PANEL_WIDTH} {number // 2 * PANEL_HEIGHT}"
        lines += [f'<g transform="translate({corner})">', *_panel(title, bars), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


def _panel(title: str, bars: dict[str, Figure]) -> Iterator[str]:
    yield f'<text x="12" y="22" font-weight="bold">{escape(title)}</text>'
    longest = max(1, *(figure.value for figure in bars.values()))
    for row, product in enumerate(sorted(bars, key=lambda name: PRODUCTS.index(name.split()[0]))):
        top, length = 34 + row * ROW, max(1, round(bars[product].value / longest * BAR_WIDTH))
        colour = "#0b6bcb" if product.startswith("Anchor") else "#a8b1bb"
        yield f'<text x="{LABEL_WIDTH - 8}" y="{top + 13}" text-anchor="end">{escape(product)}</text>'
        yield f'<rect x="{LABEL_WIDTH}" y="{top}" width="{length}" height="16" fill="{colour}"/>'
        yield f'<text x="{LABEL_WIDTH + length + 6}" y="{top + 13}">{bars[product].amount}</text>'
