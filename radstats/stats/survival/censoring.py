"""The weights that make up for censored follow-up.

The inputs are clean float arrays; ``events`` is 1.0 where the event was seen at ``time``.
Where an event and a censoring share a time, the event comes first.
"""

from dataclasses import dataclass, field

import numpy as np

from radstats.stats.round_off import latest_tie
from radstats.stats.survival.kaplan_meier import RiskTable


@dataclass(frozen=True, eq=False)
class Horizon:
    """Each row's weight as a case (event by the horizon) and as a control (followed beyond it).

    Cases weigh 1/G(T−), controls 1/G(horizon), and rows censored by the horizon nothing.
    A row with a ``competing`` event by then is a control, of weight 1/G(T−).
    If follow-up ends in censoring by the horizon, the risk there is unknown: every weight is 0,
    and so every statistic NaN. Build it once to score many markers on the same rows.
    ``Horizon(cases, controls)`` is for weights that are known, as where nothing is censored.
    """

    cases: np.ndarray
    controls: np.ndarray
    _table: RiskTable | None = None
    _ended: np.ndarray = field(default_factory=lambda: np.empty(0))
    steps: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))

    @classmethod
    def at(
        cls,
        time: np.ndarray,
        events: np.ndarray,
        horizon: float,
        competing: np.ndarray | float = 0.0,
    ) -> "Horizon":
        ended = events + competing
        table = RiskTable.of(time, ended)
        reach = latest_tie(horizon)
        beyond = time > reach
        steps = np.where(beyond, np.searchsorted(table.times, reach, side="right"), table.slot)
        known = beyond.any() or table.censored[-1] == 0
        weights = known / table.uncensored()[steps]
        controls = weights * np.where(beyond, 1, competing)
        return cls(weights * events * ~beyond, controls, table, ended, steps)

    @property
    def weights(self) -> np.ndarray:
        return self.cases + self.controls

    def influence(self, gradient: np.ndarray) -> np.ndarray:
        """Each row's whole influence, from a statistic's derivative by the row's log weight."""
        if self._table is None:
            return gradient
        return gradient + self._table.censoring_influence(self._ended, gradient, self.steps)
