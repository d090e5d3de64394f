"""Seeded random steps on durable sets and on the naive model, with the files opened again."""

import itertools
import random
import shutil

import pytest
import zset
from conformance.random_records import FEATURES, RandomRecords
from conformance.runner import Runner
from conformance.vectors import LAYOUTS
from model.runner import ModelRunner
from model_checks import assert_same, verify_step
from zset import ZSet

FEATURE_SETS = [(), *((feature,) for feature in FEATURES), tuple(FEATURES)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("features", FEATURE_SETS, ids=lambda names: "+".join(names) or "plain")
@pytest.mark.parametrize(("theme", "length"), [("scores", 400), ("lex", 40), ("geo", 40)])
def test_against_the_model(theme, length, features, layout, request, tmp_path):
    seed, paths = request.node.name, (tmp_path / str(n) for n in itertools.count())
    rng, model = random.Random(seed), ModelRunner()
    steps = RandomRecords(seed, model, theme, 60 if theme == "geo" else 300, features)
    ours = Runner(lambda **options: ZSet.open(next(paths), sync=False, **options), zset, layout)

    def reopened(z):
        """From a copy of the open file, which is what a crash leaves; or after closing it."""
        if z.path is None:
            z.save(path := next(paths))
        elif rng.random() < 0.5:
            path = shutil.copyfile(z.path, next(paths))
        else:
            path = z.path
        z.close()
        return ZSet.open(path, sync=rng.random() < 0.1, clock=z.clock)

    for number, step in enumerate(itertools.chain(steps.making(), itertools.islice(steps, length))):
        step.place = f"step {number}"
        if step.call not in ("iter", "next"):  # a loop does not outlive its set
            verify_step(ours, model, step)
        if rng.random() < 0.05:
            name = rng.choice(list(ours.sets))
            z = ours.sets[name] = reopened(ours.sets[name])
            model.sets[name].encoding = z.encoding  # a set that has shrunk may be a listpack
            assert_same(z, model.sets[name], layout)
