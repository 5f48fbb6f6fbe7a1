"""The characteristic set of section 4.2.1 of Clark and Eyraud.

For each rule N -> α it has the sentence l w r, where w is the least phrase of α and (l, r) the
least context of N. If the language is substitutable, any sample that holds these is enough.
"""

import heapq
from collections import Counter

from streamlearn.errors import InputError
from streamlearn.grammar.cfg import Grammar, span, spell
from streamlearn.grammar.table import Phrase


def characteristic_set(grammar: Grammar, longest: int) -> list[Phrase]:
    """Mostly the least first. The grammar is trimmed, and has no empty body."""
    if not grammar.nonterminals:
        return []
    # A small grammar can have only huge sentences (Example 2), so they are measured first.
    lengths = grammar.lengths()
    _refuse_over(longest, max(lengths.values()))
    least = grammar.shortest().__getitem__

    sentences: set[Phrase] = set()
    reached: set[int] = set()
    contexts: list[tuple[int, Phrase, Phrase, int]] = [(0, (), (), 0)]
    while contexts:
        around, before, after, head = heapq.heappop(contexts)
        if head in reached:
            continue
        reached.add(head)
        for body in grammar.nonterminals[head].bodies:
            _refuse_over(longest, around + span(body, lengths))
            sentence, start = before + spell(body, least) + after, len(before)
            sentences.add(sentence)
            for symbol in body:
                end = start + span((symbol,), lengths)
                if isinstance(symbol, int) and symbol not in reached:
                    size = len(sentence) - (end - start)
                    heapq.heappush(contexts, (size, sentence[:start], sentence[end:], symbol))
                start = end
    return _ending_with_a_failure(sorted(sentences, key=lambda one: (len(one), one)))


def _ending_with_a_failure(sentences: list[Phrase]) -> list[Phrase]:
    """Algorithm 2 uses accepted sentences only at the next failure, and a new token makes one."""
    holders = Counter(token for sentence in sentences for token in set(sentence))
    novel = [one for one in sentences if any(holders[token] == 1 for token in one)][-1:]
    return [one for one in sentences if one not in novel] + novel


def _refuse_over(longest: int, length: int) -> None:
    if length > longest:
        raise InputError(
            f"the characteristic set has a sentence of more than {longest} tokens"
            " (see --max-tokens)"
        )
