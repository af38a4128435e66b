"""Measure what a set of features allows any classifier to do, in units of loss and error."""

from importlib.metadata import version

from featbounds import compression, datasets, gap_bounds, pac_bayes, rademacher, uniform
from featbounds._core.progress import show_progress
from featbounds.certificate import Certificate, certify
from featbounds.comparison import Comparison, compare
from featbounds.coverage import miss_probability
from featbounds.curves import LearningCurve, learning_curve
from featbounds.floor import Floor, loss_floor
from featbounds.geometry import Geometry, measure
from featbounds.head import Head, HoldoutBound, fit_head, holdout_bound
from featbounds.losses import margins, ramp_loss, zero_one_loss
from featbounds.reporting import Report, report
from featbounds.suspects import LabelCheck, check_labels
from featbounds.theorems import TheoremTable, theorem_table

__version__ = version("featbounds")
__all__ = [
    "Certificate",
    "Comparison",
    "Floor",
    "Geometry",
    "Head",
    "HoldoutBound",
    "LabelCheck",
    "LearningCurve",
    "Report",
    "TheoremTable",
    "certify",
    "check_labels",
    "compare",
    "compression",
    "datasets",
    "fit_head",
    "gap_bounds",
    "holdout_bound",
    "learning_curve",
    "loss_floor",
    "margins",
    "measure",
    "miss_probability",
    "pac_bayes",
    "rademacher",
    "ramp_loss",
    "report",
    "show_progress",
    "theorem_table",
    "uniform",
    "zero_one_loss",
]
