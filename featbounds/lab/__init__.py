"""What the chapters need beyond the package: toy distributions, training loops and checks.

Import the module you want, as in `from featbounds.lab import symbolic`. These modules change with
the chapters, and a downloaded notebook installs the version that it came with.
"""

# The book's own machinery, which any chapter may use.
MACHINERY = ["chain", "exercises", "figures", "plotted", "quotes", "settings", "symbolic"]

# Each other module, and the chapters that import it. `python -m tools.checks.lab` rewrites this.
CHAPTERS = {
    "bayes_error": ["error"],
    "certified_network": ["pac-bayes"],
    "class_means": ["error"],
    "completion": ["beyond-norms"],
    "complexity": ["pillars", "pac-bayes"],
    "contest": ["real-encoders"],
    "copying": ["error"],
    "descent": ["least-squares", "max-margin", "beyond-norms", "generalization"],
    "edges": ["pac-bayes"],
    "explanations": ["generalization"],
    "few_shot": ["real-encoders"],
    "finite": ["setup", "properties", "loss-floor", "high-loss", "rademacher", "networks"],
    "gaps": ["rademacher", "networks", "error", "real-encoders"],
    "l1_networks": ["networks"],
    "lazy": ["generalization"],
    "low_rank": ["pillars", "compression", "pac-bayes"],
    "monte_carlo": [
        "concentration",
        "properties",
        "high-loss",
        "rademacher",
        "networks",
        "error",
        "pillars",
        "pac-bayes",
        "generalization",
    ],
    "mosaic": ["setup"],
    "optimum": ["loss-floor", "matching-floor", "real-encoders"],
    "pretraining": ["beyond-norms"],
    "probes": ["setup", "loss-floor", "matching-floor", "rademacher", "real-encoders"],
    "rankings": ["real-encoders"],
    "regression": ["least-squares", "beyond-norms", "generalization"],
    "separable": ["max-margin", "generalization"],
    "shattering": ["pillars"],
    "staircase": ["pillars", "compression"],
    "training": [
        "setup",
        "loss-floor",
        "matching-floor",
        "rademacher",
        "pillars",
        "compression",
        "pac-bayes",
        "least-squares",
        "max-margin",
        "beyond-norms",
        "generalization",
        "real-encoders",
    ],
    "transferability": ["real-encoders"],
    "wrong_labels": ["real-encoders"],
}
