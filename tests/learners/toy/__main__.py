"""The streamlearn command, with one more line in its registry."""

from streamlearn.cli.main import main
from streamlearn.learners.registry import LEARNERS

LEARNERS["toy"] = ("tests.learners.toy.kind:ToyKind", None)
main()
