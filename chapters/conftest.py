"""Set nbval up for the chapters, and make it compare what the figures plot."""

from pathlib import Path

from nbval.plugin import IPyNbCell

from featbounds.lab.figures import PLOTTED
from featbounds.lab.plotted import differences

compare_text = IPyNbCell.compare_outputs


def pytest_configure(config):
    """So that a plain `pytest --nbval` needs no further option."""
    sanitize = Path(__file__).with_name("nbval-sanitize.cfg")
    option = config.option
    option.nbval_sanitize_with = option.nbval_sanitize_with or str(sanitize)
    option.nbval_current_env = not option.nbval_kernel_name


def series(outputs):
    records = [output.get("metadata", {}).get(PLOTTED) for output in outputs]
    return {
        f"figure {k}, {name}" if k > 1 else name: values
        for k, record in enumerate(filter(None, records), 1)
        for name, values in record.items()
    }


def compare_outputs(self, test, ref, skip_compare=None):
    same_text = compare_text(self, test, ref, skip_compare)
    changes = differences(series(ref), series(test))
    figure = self.cell.metadata.get("mystnb", {}).get("figure", {})
    name = figure.get("name", "a figure")
    self.comparison_traceback += [f"In {name}: {change}" for change in changes]
    return same_text and not changes


IPyNbCell.compare_outputs = compare_outputs
