"""The programs that our exports are for, each as a function that says if a line is accepted."""

import ctypes
import os
import shutil
from functools import cache
from pathlib import Path

import lark
import llguidance
import nltk


def by_nltk(text):
    grammar = nltk.CFG.fromstring(text)
    parser = nltk.BottomUpLeftCornerChartParser(grammar)

    def accepts(tokens):
        try:
            chart = parser.chart_parse(list(tokens))
        except ValueError:  # an unknown token
            return False
        return any(chart.select(start=0, end=len(tokens), lhs=grammar.start(), is_complete=True))

    return accepts


def by_lark(text):
    parser = lark.Lark(text, ambiguity="forest")

    def accepts(line):
        try:
            parser.parse(line)
        except lark.UnexpectedInput:
            return False
        return True

    return accepts


@cache
def _bytes():
    return llguidance.LLTokenizer("byte")


def by_llguidance(text, form="gbnf"):
    matcher = llguidance.LLMatcher(_bytes(), llguidance.grammar_from(form, text), log_level=0)
    assert not matcher.is_error(), matcher.get_error()

    def accepts(line):
        own, data = matcher.deep_copy(), list(line.encode())
        taken = own.try_consume_tokens(data)
        assert not own.is_error(), own.get_error()
        return taken == len(data) and own.is_accepting()

    return accepts


@cache
def llama_cpp():
    """Its library, from LLAMA_LIBRARY or from beside `llama-cli`; None if it is not installed."""
    path = os.environ.get("LLAMA_LIBRARY")
    if not path and (program := shutil.which("llama-cli")):
        path = next(Path(program).resolve().parent.parent.glob("lib/libllama.*"), None)
    return ctypes.CDLL(str(path)) if path else None


def _llama(name, result, *arguments):
    """Its public functions match only with a model at hand, so these are those behind them."""
    return ctypes.CFUNCTYPE(result, *arguments)((name, llama_cpp()))


def _llama_grammar(text):
    pointer, string, size = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t
    name = "_Z23llama_grammar_init_implPK11llama_vocabPKcS3_bPS3_mPKim"
    make = _llama(name, pointer, pointer, string, string, ctypes.c_bool, *[pointer, size] * 2)
    return make(None, text.encode(), b"root", False, None, 0, None, 0)


def _llama_free(grammar):
    _llama("_Z23llama_grammar_free_implP13llama_grammar", None, ctypes.c_void_p)(grammar)


def llama_cpp_loads(text):
    if grammar := _llama_grammar(text):
        _llama_free(grammar)
    return bool(grammar)


def by_llama_cpp(text):
    """It keeps a stack for each reading, so on an ambiguous grammar we give up, with None."""
    assert llama_cpp_loads(text), text
    pointer, vector = ctypes.c_void_p, ctypes.c_size_t * 3  # its start, its end, and its room
    take = _llama("_Z20llama_grammar_acceptP13llama_grammarj", None, pointer, ctypes.c_uint32)
    stacks_of = _llama("_Z24llama_grammar_get_stacksP13llama_grammar", pointer, pointer)

    def stacks(grammar):
        first, end, _ = vector.from_address(stacks_of(grammar))
        return range(first, end, ctypes.sizeof(vector))

    def accepts(line):
        grammar = _llama_grammar(text)
        try:
            for character in line:
                if len(stacks(grammar)) > 200:
                    return None
                take(grammar, ord(character))
            return any(one[0] == one[1] for one in map(vector.from_address, stacks(grammar)))
        finally:
            _llama_free(grammar)

    return accepts


def by_gbnf(text):
    """Each consumer of GBNF that is installed, by its name."""
    consumers = {"llguidance": by_llguidance(text)}
    return consumers | ({"llama.cpp": by_llama_cpp(text)} if llama_cpp() else {})
