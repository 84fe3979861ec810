"""The units of ratios, where every split selects other features."""

from dataclasses import replace

import numpy as np

from radstats.data.sample import Sample
from radstats.models.chain import Chain, TrainedChain
from radstats.models.display.spreads import spreads_of
from radstats.models.display.units import Per, Units
from radstats.models.regression.logistic import LogisticFinal


def candidate_units(chain: Chain, sample: Sample, per: Per, seed: int) -> Units:
    """Those of a model that keeps every candidate. Its coefficients play no part."""
    transforming = replace(chain, steps=tuple(s for s in chain.steps if s.role == "transforms"))
    stages, left = transforming.learn_stages(sample, seed=seed, n_jobs=1)
    design = left.terms.learn(left.named, len(left))[0]
    # A feature that a step makes, such as a component, is another one in every split.
    features = left.keep(chain.layout.block).names
    zeros = np.zeros(len(design.columns) + len(features))
    final = LogisticFinal(design=design, features=features, intercept=0.0, coefficients=zeros)
    keeping_all = TrainedChain(block=chain.layout.block, stages=stages, final=final)
    return Units.of(keeping_all, spreads_of(keeping_all, sample), per)
