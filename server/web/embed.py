#!/usr/bin/env python3
"""Prints the C table that assets.h declares, for the files named as arguments."""

import sys
from pathlib import Path

TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def print_entry(file: Path) -> None:
    path = "/" + file.name.removesuffix("index.html")
    content = file.read_bytes()
    print(f'{{"{path}", "{TYPES[file.suffix]}; charset=utf-8",')
    print(f" (const unsigned char[]){{{','.join(map(str, content))}}}, {len(content)}}},")


print('#include "server/web/assets.h"')
print("const parapet_asset parapet_assets[] = {")
for name in sys.argv[1:]:
    print_entry(Path(name))
print("{0}};")
