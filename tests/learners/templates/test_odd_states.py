"""Learners in combination, and states with little or nothing in their graph."""

from streamlearn.analysis.report import gather
from streamlearn.learners.registry import open_hypothesis
from tests.analysis.states import learned
from tests.languages import orders


def test_a_report_after_every_sentence_is_withdrawn(state):
    stream = orders(100)
    facts = gather(open_hypothesis(learned(state, stream, forget=stream)))
    assert dict(facts["tiles"])["classes"] == 0 and not facts["drawings"]


def test_joints_when_templates_have_taken_tokens_that_no_class_has(state):
    stream = [("call", name, "at", "home") for name in "abcdef"] + [("dogs", "bark")]
    subject = open_hypothesis(learned(state, stream, caution=3, open_classes=3))
    facts = subject.why(("dogs", "bark"))
    assert facts["accepted"] and facts["same_shape"] == {"n": 7, "sentence": "dogs bark"}


def test_a_cautious_report_when_templates_have_taken_every_line(state):
    settings = {"tokens": "whitespace", "mask": (r"\d",), "open_classes": 3, "caution": 3}
    facts = gather(
        open_hypothesis(learned(state, [("got", "<*>", "bytes"), ("sent", "<*>")], **settings))
    )
    assert [row["template"] for row in facts["templates"]] == ["got <word> bytes", "sent <word>"]
