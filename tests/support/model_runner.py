"""Performs the steps of a vector on the naive model."""

import model
import model_snapshot
from model_values import Refused
from vector_runner import Runner


class ModelRunner(Runner):
    """Its refusals are answers like any other."""

    def __init__(self):
        super().__init__(model.ZSet, model)

    def perform(self, step):
        try:
            return super().perform(step)
        except Refused as refusal:
            return [b"error", refusal.args[0].encode()]

    def deserialize(self, data):
        return model_snapshot.read(data)

    def do_reload(self, z, file=False):
        return z.copy()
