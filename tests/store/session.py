"""A state that is written in this process, through the real pipeline."""

from contextlib import contextmanager

from streamlearn.daemon.pipeline import Pipeline
from streamlearn.daemon.recorder import Observer
from streamlearn.daemon.running import opened
from streamlearn.daemon.streams import Resend, Sending
from streamlearn.learners.registry import kind_of
from streamlearn.learners.sentences.versions import rebuild


class Session:
    def __init__(self, pipeline):
        self.pipeline, self.model, self.state = pipeline, pipeline.model, pipeline.state

    def learn(self, sentences, stream=None, start=0):
        texts = [" ".join(sentence) for sentence in sentences]
        lines = self.pipeline.notation.receive(texts, start, 1000)
        streams, sending = self.pipeline.recorder.streams, Sending(self.pipeline)
        resend = stream and Resend(streams, stream, start, texts, sending)
        return self.pipeline.learn(None, lines, resend).result()

    def check(self, sentences):
        return [verdict.reason for verdict in self.model.hypothesis().check(sentences)]

    def batch(self, sentences):
        self.model.start_batch()
        self.learn(sentences)
        self.pipeline.apply(None, lambda model: model.finish()).result()

    def forget(self, *sentences):
        self.pipeline.apply(None, lambda model: model.forget(sentences), settled=True).result()


@contextmanager
def session(path, **given):
    with opened({**given, "state": str(path)}) as learner:
        pipeline = Pipeline(*learner, Observer())
        try:
            yield Session(pipeline)
        finally:
            pipeline.close()


def open_learner(state, version=None):
    return rebuild(kind_of(state.settings), state, version).learner
