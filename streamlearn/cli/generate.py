"""`streamlearn generate`."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import TYPE_CHECKING

import click

from streamlearn import diagnostics
from streamlearn.cli.options import Given, json_option, open_state, version_option, with_settings
from streamlearn.cli.render import write_json, write_lines
from streamlearn.cli.show import read_grammar
from streamlearn.cli.values import Whole
from streamlearn.grammar.table import Phrase

if TYPE_CHECKING:
    from streamlearn.store.state import State

USUAL_LENGTH = 20
BATCH = 100


@click.command()
@with_settings("state")
@version_option
@click.option("-n", "--count", type=Whole(0, 10**9), default=10, metavar="N", help="How many (10).")
@click.option(
    "--max-length",
    type=Whole(1, 10_000),
    metavar="N",
    help=f"The most tokens in one ({USUAL_LENGTH}, or twice the shortest if that is more).",
)
@click.option("--seed", type=int, default=0, metavar="N", help="Another gives other sentences (0).")
@click.option("--shortest", is_flag=True, help="List them by length, not at random.")
@click.option("--unseen", is_flag=True, help="Leave out those that the learner has been given.")
@json_option
def generate(
    given: Given,
    version: int | None,
    count: int,
    max_length: int | None,
    seed: int,
    shortest: bool,
    unseen: bool,
    as_json: bool,
) -> None:
    """Print sentences that the grammar accepts, each once. A tree learner's are CoNLL-U.

    \b
    Example:
      streamlearn generate --state my-state --unseen --shortest -n 20
    """
    from streamlearn.grammar.generate import at_random, shortest_first
    from streamlearn.text.tokens import can_be_typed, separator

    state = open_state(given)
    if trees := state.settings.trees:
        from streamlearn.cli import tree_views

    grammar = tree_views.encoded(state, version) if trees else read_grammar(state, version).grammar
    longest = max_length or max(USUAL_LENGTH, 2 * grammar.lengths().get(0, 0))
    made = (
        shortest_first(grammar, longest) if shortest else at_random(grammar, Random(seed), longest)
    )
    seen = set(_given(state)) if unseen else set()
    wanted = islice((s for s in made if s not in seen and can_be_typed(s)), count)
    join, printed = separator(state.settings).join, 0
    while batch := list(islice(wanted, BATCH)):
        if trees:
            tree_views.print_trees(batch, printed + 1, state.settings.label, as_json)
        elif as_json:
            write_json({"sentence": join(tokens), "tokens": tokens} for tokens in batch)
        else:
            write_lines(map(join, batch))
        printed += len(batch)
    if printed < count:
        kind = "unseen sentences" if unseen else "sentences"
        diagnostics.info(f"the grammar has {printed or 'no'} {kind} of up to {longest} tokens")


def _given(state: "State") -> Iterator[Phrase]:
    with state.journal() as journal:
        size = journal.head().items
        if state.settings.trees:
            from streamlearn.store.dialogue import examples
            from streamlearn.trees.postfix import tokens

            yield from (tokens(one.tree) for one in examples(journal, 0, size) if not one.fragment)
        else:
            for _, run in journal.items(0, size):
                yield from run
