"""Performs the steps of a vector on the naive model."""

from conformance.runner import Runner

from model import algebra, snapshot
from model.sets import ZSet
from model.values import ModelError


class ModelRunner(Runner):
    """Its errors are answers like any other."""

    def __init__(self):
        super().__init__(ZSet, algebra)

    def perform(self, step):
        try:
            return super().perform(step)
        except ModelError as error:
            return [b"error", error.args[0].encode()]

    def deserialize(self, data, **clock):
        return snapshot.read(data, **clock)

    def do_reload(self, z, file=False):
        return snapshot.read(snapshot.write(z), z.clock)
