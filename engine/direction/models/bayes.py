"""Gaussian naive Bayes on standardised inputs."""

from dataclasses import dataclass

import numpy as np
from sklearn.naive_bayes import GaussianNB

from engine.arrays import Flags, Floats, Integers
from engine.direction.classes import CLASSES, one_hot
from engine.direction.inputs import Rows
from engine.progress import Progress

# Without a floor, a rare class in which some input never moved would claim every day on which it rests.
_VARIANCE_FLOOR = 0.01


@dataclass(frozen=True, eq=False)
class Bayes:
    varies: Flags
    centre: Floats
    spread: Floats
    priors: Floats
    model: GaussianNB | None
    """None where no input varies, which leaves only the priors."""

    def probabilities(self, rows: Rows) -> Floats:
        if self.model is None:
            return np.tile(self.priors, (len(rows), 1))
        said = np.zeros((len(rows), len(CLASSES)))
        said[:, self.model.classes_] = self.model.predict_proba(
            (rows[:, self.varies] - self.centre) / self.spread
        )
        return said

    @property
    def importance(self) -> Floats:
        """The share of each column's variance that lies between the classes' means."""
        shares = np.zeros(len(self.varies))
        if self.model is not None and len(self.model.classes_) > 1:
            shares[self.varies] = self.model.class_prior_ @ np.square(self.model.theta_)
        return shares


def fit(rows: Rows, classes: Integers, random: np.random.Generator, progress: Progress) -> Bayes:
    varies = np.ptp(rows, axis=0) > 0
    used = rows[:, varies].astype(float)
    centre, spread = used.mean(axis=0), used.std(axis=0)
    model = None
    if varies.any():
        model = GaussianNB(var_smoothing=_VARIANCE_FLOOR).fit((used - centre) / spread, classes)
    return Bayes(varies, centre, spread, one_hot(classes).mean(axis=0), model)
