import pytest

from tests.learners.sentences.cores import Learner


@pytest.mark.parametrize("name", ["scan", "babi", "snips", "cogs", "atis", "tanaka", "masc"])
def test_verdicts_on_real_corpora(data, name):
    lines = (data / f"corpora/sentences/{name}.txt").read_text("utf-8").split("\n")
    lesson = Learner().learn_many(line.split() for line in lines if line.strip())
    trace = next((data / "traces").glob(f"{name}.*")).read_text().strip()
    assert len(lesson.numbers) == len(trace)
    assert [c.n for c in lesson.changes] == [n for n, mark in enumerate(trace, 1) if mark == "F"]
