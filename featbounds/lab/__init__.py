"""What the chapters need beyond the package: toy distributions, training loops and checks.

Import the module you want, as in `from featbounds.lab import symbolic`. These modules change with
the chapters, and a downloaded notebook installs the version that it came with.
"""

# The book's own machinery, which any chapter may use.
MACHINERY = ["chain", "exercises", "figures", "plotted", "quotes", "settings", "symbolic"]

# Each other module, and the chapters that import it. `python -m tools.checks.lab` rewrites this.
CHAPTERS = {
    "contest": ["real-encoders"],
    "contrastive": ["probes"],
    "descent": ["pac-bayes", "least-squares", "max-margin", "beyond-norms", "generalization"],
    "explanations": ["generalization"],
    "few_shot": ["real-encoders"],
    "finite": [
        "overview",
        "setup",
        "properties",
        "loss-floor",
        "high-loss",
        "rademacher",
        "networks",
    ],
    "flatness": ["pac-bayes"],
    "gaps": ["overview", "high-loss", "rademacher", "networks"],
    "l1_networks": ["overview", "networks"],
    "monte_carlo": [
        "concentration",
        "high-loss",
        "rademacher",
        "networks",
        "error",
        "pillars",
        "pac-bayes",
        "generalization",
        "vc-dimension",
    ],
    "mosaic": ["setup"],
    "optimum": ["matching-floor"],
    "pretraining": ["beyond-norms"],
    "probes": ["setup", "loss-floor", "matching-floor", "real-encoders"],
    "puzzle": ["pillars", "generalization"],
    "regression": ["least-squares", "generalization"],
    "separable": ["pac-bayes", "max-margin", "generalization"],
    "shattering": ["vc-dimension"],
    "staircase": ["pillars"],
    "tasks": ["error", "probes"],
    "training": [
        "setup",
        "loss-floor",
        "matching-floor",
        "probes",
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
    "two_classes": ["rademacher", "networks"],
}
