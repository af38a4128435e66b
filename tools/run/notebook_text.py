"""Print a notebook as text for `git diff`: its cells, their metadata and what they print."""

import json
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def lines(notebook: dict[str, Any]) -> Iterator[str]:
    for cell in notebook["cells"]:
        yield f"\n# %% {cell['cell_type']}"
        for name, value in cell["metadata"].items():
            yield f"# {name}: {json.dumps(value, ensure_ascii=False)}"
        yield "".join(cell["source"])
        for output in cell.get("outputs", []):
            text = output.get("text") or output.get("data", {}).get("text/plain")
            for line in "".join(text or output.get("evalue", "")).splitlines():
                yield f"#> {line}"
            for series, values in output.get("metadata", {}).get("plotted", {}).items():
                yield f"#> plots {series}: {zlib.crc32(str(values).encode()):08x}"


if __name__ == "__main__":
    text = "\n".join(lines(json.loads(Path(sys.argv[1]).read_bytes())))
    sys.stdout.buffer.write(f"{text}\n".encode())
