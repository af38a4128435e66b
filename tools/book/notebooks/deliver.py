"""Copy the reader's edition into a reader's folder, and leave alone each file that they changed."""

import argparse
import hashlib
import json
import shutil
from pathlib import Path

RECORD = ".delivered.json"  # each file's hash when it was copied


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def deliver(edition: Path, folder: Path) -> list[str]:
    """Return the names of the reader's files of which the edition has a newer version."""
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / RECORD
    delivered = json.loads(record.read_text()) if record.exists() else {}
    outdated = []
    for new in sorted(edition.iterdir()):
        own = folder / new.name
        if not own.exists() or digest(own) in (delivered.get(new.name), digest(new)):
            shutil.copyfile(new, own)
            delivered[new.name] = digest(new)
        elif digest(new) != delivered.get(new.name):
            outdated.append(new.name)
    for name in [name for name in delivered if not (edition / name).exists()]:
        own = folder / name  # the edition has renamed or dropped it
        if own.exists() and digest(own) == delivered[name]:
            own.unlink()
        del delivered[name]
    record.write_text(json.dumps(delivered, indent=1))
    return outdated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edition", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    for name in deliver(options.edition, options.folder):
        print(
            f"Kept your {options.folder / name}. Rename or delete it to get the book's newer one."
        )


if __name__ == "__main__":
    main()
