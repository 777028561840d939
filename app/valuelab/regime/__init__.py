"""Treatment regimes from logged decisions: `analyse(columns, spec)`. See docs/analyst/regimes.md."""

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.pipeline import analyse, analysis
from valuelab.regime.estimate.result import Result
from valuelab.regime.spec.guess import guess_spec

__all__ = ["DataError", "Result", "analyse", "analysis", "guess_spec"]
