"""States made in this process, which is far quicker than by the command."""

from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.recorder import Observer
from streamlearn.store.kinds import notation, open_model
from streamlearn.store.state import State, hold


def learned(path, stream, forget=(), **settings):
    with hold(path, settings) as state:
        model = open_model(state.settings, state)
        pipeline = Pipeline(model, notation(state.settings), state, Observer())
        try:
            pipeline.apply(None, lambda model: model.learn(stream), settled=True).result()
            if forget:
                pipeline.apply(None, lambda model: model.forget(forget), settled=True).result()
        finally:
            pipeline.close()
    return State(path)
