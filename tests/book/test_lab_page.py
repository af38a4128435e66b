"""The page that lists `featbounds.lab`."""

import importlib
import pkgutil

from featbounds import lab
from tests.editions import page_of


def test_the_lab_page_has_every_public_name_and_its_source(html):
    page = page_of(html, "lab")
    assert "Alias for field" not in page.text
    entries = {entry["id"]: entry for entry in page.select("dt[id]")}
    for found in pkgutil.iter_modules(lab.__path__, "featbounds.lab."):
        if "._" in found.name:
            continue
        assert page.find(id=f"module-{found.name}"), found.name
        module = importlib.import_module(found.name)
        for name in getattr(module, "__all__", [name for name in vars(module) if name[0] != "_"]):
            thing = getattr(module, name)
            if callable(thing) and thing.__module__ == found.name:
                link = entries[f"{found.name}.{name}"].select_one("a:has(.viewcode-link)")
                assert (html / "chapters" / link["href"].partition("#")[0]).exists()
