"""Fitting the network. Only this needs scikit-learn."""

import warnings
from collections.abc import Sequence

import numpy as np

from mocap_core.errors import MocapError
from mocap_sports.basketball import network
from mocap_sports.basketball.network import Network
from mocap_sports.training.examples import Examples

UNITS = 30
EPOCHS = 30
DECAY = 0.02
BUILD = 0.04
"""Each example's features are all shifted by noise of this size: people and trackers differ."""
JITTER = 0.004


def fit(examples: Sequence[Examples], epochs: int = EPOCHS) -> Network:
    """The same examples always give the same weights, on one machine."""
    try:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier
    except ImportError:
        raise MocapError("training needs scikit-learn: pip install scikit-learn") from None
    random = np.random.default_rng(0)
    lagged = np.concatenate([each.lagged for each in examples])
    lagged = np.concatenate([lagged, network.mirrored(lagged)])
    truth = np.tile(np.concatenate([each.has_ball for each in examples]), 2)
    lagged += BUILD * random.standard_normal(lagged[:, :1].shape, np.float32)
    lagged += JITTER * random.standard_normal(lagged.shape, np.float32)
    rows = network.inputs(lagged)
    mean, deviation = rows.mean(axis=0), rows.std(axis=0)
    model = MLPClassifier(
        (UNITS,), alpha=DECAY, batch_size=min(512, len(rows)), max_iter=epochs, random_state=0
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # It is meant to stop at `epochs`
        model.fit((rows - mean) / deviation, truth)
    # The scaling is folded into the first layer, so the game needs only the weights.
    weights = model.coefs_[0].astype(float) / deviation[:, None]
    hidden = np.vstack([weights, model.intercepts_[0] - mean @ weights])
    return Network(hidden, np.append(model.coefs_[1], model.intercepts_[1]).astype(float))
