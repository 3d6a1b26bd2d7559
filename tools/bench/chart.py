#!/usr/bin/env python3
"""Draws the chart of docs/performance.md: parapet-bench --json | chart.py > chart.svg"""

import json
import math
import sys

Rows = dict[str, dict[str, dict[str, float]]]

# label, colour, and the rows of which it is the quickest
SERIES = [
    ("Parapet, GPU", "#c2410c", ["cuda"]),
    ("best GPU peer", "#fdba74", ["torch.cdist", "torch.compile", "CuPy KDTree"]),
    ("Parapet, one core", "#1d4ed8", ["cpu"]),
    ("best one-core peer", "#93c5fd", ["plain loop", "textbook grid", "nanoflann"]),
]
LEFT, TOP, DECADE, DECADES, BAR, GAP = 84, 58, 116, 5, 13, 16


def x_of(microseconds: float) -> float:
    return LEFT + DECADE * math.log10(2 * microseconds)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{colour}"/>'


def draw(rows: Rows) -> str:
    group = len(SERIES) * BAR + GAP
    bottom = TOP + group * len(rows["cpu"])
    width, height = LEFT + DECADE * DECADES + 76, bottom + 20
    parts = [box(0, 0, width, height, "white")]
    parts.append(text(LEFT, 18, "Nearest target, host columns to host results; shorter is faster"))
    for place, (label, colour, _) in enumerate(SERIES):
        left = LEFT + 145 * place
        parts += [box(left, 30, 10, 10, colour), text(left + 14, 39, label)]
    for power, label in enumerate(["1 µs", "10 µs", "100 µs", "1 ms", "10 ms"]):
        x = x_of(10**power)
        parts += [box(x, TOP - 6, 1, bottom - TOP, "#e5e7eb"), text(x, bottom + 8, label, "middle")]
    for place, scene in enumerate(rows["cpu"]):
        top = TOP + group * place
        parts.append(text(LEFT - 8, top + 2 * BAR + 3, scene, "end"))
        for line, (_, colour, names) in enumerate(SERIES):
            times = [rows[n][scene]["median_us"] for n in names if scene in rows.get(n, {})]
            if times:
                y, end = top + line * BAR, x_of(min(times))
                parts.append(box(LEFT, y, end - LEFT, BAR - 2, colour))
                parts.append(text(end + 4, y + 10, f"{min(times):,.{int(min(times) < 100)}f} µs"))
    size = f'width="{width}" height="{height}" font-family="sans-serif" font-size="11"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>"])


print(draw(json.load(sys.stdin)["nearest target, lanes"]))
