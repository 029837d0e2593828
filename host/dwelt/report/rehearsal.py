"""Gather the alerts that held-out days raise, while an evaluation trains its models."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwelt.alerts.learn import with_limits
from dwelt.alerts.run import Alert, find_alerts
from dwelt.home.compiler import compile_model
from dwelt.home.examples import Recording
from dwelt.home.model import Model
from dwelt.home.train import Labels, train
from dwelt.labelling.complete import complete
from dwelt.labelling.descriptions import Descriptions
from dwelt.modelfile import unpack


@dataclass(frozen=True)
class Rehearsal:
    """`settings` is the `[alerts]` of the config named `source`."""

    descriptions: Descriptions
    settings: dict[str, Any]
    source: str | None
    alerts: list[Alert] = field(default_factory=list)

    def learn(
        self, recording: Recording, residents: Sequence[Labels], kind: str, usable: NDArray[np.bool_]
    ) -> Model:
        """Train as `dwelt train` does, and add to `alerts` those raised in the steps that are not usable."""
        filled = [complete(recording, labels, self.descriptions, usable) for labels in residents]
        model = with_limits(train(recording, filled, kind, usable), recording, filled, usable)
        for alert in find_alerts(
            unpack(compile_model(model)), recording.stretches, self.settings, self.source
        ):
            if not usable[np.searchsorted(recording.starts, alert.time) - 1]:
                self.alerts.append(alert)
        return model
