"""States made in this process, which is far quicker than by the command."""

from contextlib import contextmanager

from streamlearn.learners.base import NOWHERE
from streamlearn.store.state import State
from streamlearn.trees.ldg import Recogniser
from tests.store.session import session


@contextmanager
def writing(path, **settings):
    """Gives the model, and a function that has it take a step and waits until that is stored."""
    with session(path, **settings) as run:
        yield run.model, lambda step: run.pipeline.apply(None, step, settled=True).result()


def learned(path, stream, forget=(), **settings):
    with writing(path, **settings) as (_, apply):
        apply(lambda model: model.learn(stream, NOWHERE)[0])
        if forget:
            apply(lambda model: model.forget(forget))
    return State(path)


def taught(path, grammar, sample, audit="auto"):
    """A tree state whose oracle knows `grammar`. With no `audit` it is the roles learner's."""
    accepts = Recogniser(grammar).accepts

    def answer(model):
        trees = {node: model.query(node) for node in model.learner.questions}
        return model.answer("", [(node, tree, accepts(tree)) for node, tree in trees.items()])

    with writing(path, trees=True, audit=audit) as (model, apply):
        for step in (lambda model: model.learn(sample, NOWHERE)[0], lambda model: model.finish()):
            apply(step)
            while model.learner.questions:
                apply(answer)
    return State(path)
