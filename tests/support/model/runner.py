"""Performs the steps of a vector on the naive model."""

from conformance.runner import Runner

from model import sets as model
from model import snapshot as model_snapshot
from model.values import ModelError


class ModelRunner(Runner):
    """Its errors are answers like any other."""

    def __init__(self):
        super().__init__(model.ZSet, model)

    def perform(self, step):
        try:
            return super().perform(step)
        except ModelError as error:
            return [b"error", error.args[0].encode()]

    def deserialize(self, data):
        return model_snapshot.read(data)

    def do_reload(self, z, file=False):
        return z.copy()
