"""A state that is written in this process, through the real pipeline."""

from contextlib import contextmanager

from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.recorder import Observer
from streamlearn.store.kinds import notation, open_model
from streamlearn.store.state import hold


class Session:
    def __init__(self, pipeline):
        self.pipeline, self.model, self.state = pipeline, pipeline.model, pipeline.state

    def learn(self, sentences, resend=None):
        texts = [" ".join(sentence) for sentence in sentences]
        lines = self.pipeline.notation.receive(texts, resend.start if resend else 0, 1000)
        return self.pipeline.learn(None, lines, resend).result()

    def batch(self, sentences):
        self.model.start_batch()
        self.learn(sentences)
        self.pipeline.apply(None, lambda model: model.finish()).result()

    def forget(self, *sentences):
        self.pipeline.apply(None, lambda model: model.forget(sentences), settled=True).result()


@contextmanager
def session(path, **given):
    with hold(path, given) as state:
        settings = state.settings
        pipeline = Pipeline(open_model(settings, state), notation(settings), state, Observer())
        try:
            yield Session(pipeline)
        finally:
            pipeline.close()
