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
    if not path:
        return None
    library = ctypes.CDLL(str(path))
    library.llama_sampler_init_grammar.argtypes = [ctypes.c_void_p, *[ctypes.c_char_p] * 2]
    library.llama_sampler_init_grammar.restype = ctypes.c_void_p
    library.llama_sampler_free.argtypes = [ctypes.c_void_p]
    return library


def llama_cpp_loads(text):
    sampler = llama_cpp().llama_sampler_init_grammar(None, text.encode(), b"root")
    if sampler:
        llama_cpp().llama_sampler_free(sampler)
    return bool(sampler)
