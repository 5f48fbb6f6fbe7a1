"""A grammar laid out for parsing: each nonterminal's bodies in a trie, and each rule's cost.

A node stands for a head and the start of some of its bodies. Sets of symbols are masks of `bit`,
which may hold too many: they only save work.
"""

from typing import Any

import cython

from streamlearn.compiled.table import Table
from streamlearn.compiled.vector import Done, Vector

from .costs import Costs
from .rules import Rules
from .runs import START, bit

NEVER = cython.declare(cython.longlong, cython.cast(cython.longlong, 1) << 60)  # as a cost

Node: Any = cython.struct(
    parent=cython.int,  # for the first symbol of a body, the head negated
    symbol=cython.int,
    head=cython.int,
    rule=cython.int,  # the one that ends here
    peer=cython.int,  # another first node with the same symbol
    latest=cython.int,  # for the chart: its newest item, which is good in the column `stamp`
    stamp=cython.longlong,
    follows=cython.ulonglong,  # the symbols that may come next
    predicts=cython.ulonglong,  # the nonterminals that may begin next
)


@cython.final
@cython.cclass
class Trie:
    nodes: Table
    firsts: Vector  # symbol -> a node where a body begins with it
    corners: Vector  # nonterminal -> those that it may begin with, itself among them
    weights: Vector  # rule -> the cost of one use
    last_class: cython.int  # that any body has

    def __init__(self) -> None:
        self.nodes = Table(cython.sizeof(Node))
        self.firsts = Vector(cython.sizeof(cython.int), 0)
        self.corners = Vector(cython.sizeof(cython.ulonglong), 0)
        self.weights = Vector(cython.sizeof(cython.longlong), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def node(self, node: cython.int) -> cython.pointer[Node]:
        return cython.cast(cython.pointer[Node], self.nodes.records.data) + node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def weight(self, rule: cython.int) -> cython.p_longlong:
        return cython.cast(cython.p_longlong, self.weights.data) + rule

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def corner(self, symbol: cython.int) -> cython.p_ulonglong:
        return cython.cast(cython.p_ulonglong, self.corners.data) + symbol

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def load(self, rules: Rules, costs: Costs, amortise: cython.bint) -> Done:
        """If `amortise`, each use pays its share of a rule's spelling, so needless rules starve."""
        costs.prepare_for(rules)
        self.nodes.clear()
        self.firsts.renew(rules.symbols.count)
        self.weights.renew(rules.end())
        for rule in range(1, rules.end()):
            record = rules.rule(rule)
            if record.count:
                weight = costs.log(rules.usage(record.head).uses) - costs.log(record.count)
                if amortise:
                    weight += costs.to_spell_rule(rules, rule) // record.count
                self.weight(rule)[0] = weight
                self.insert(rule, record.head, rules.read(record.body), record.body.length)
        self.predict(rules.symbols.count)
        self.last_class = START - 1
        while self.last_class and not rules.usage(self.last_class).mentions:
            self.last_class -= 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def insert(
        self, rule: cython.int, head: cython.int, body: cython.p_int, length: cython.int
    ) -> Done:
        node: cython.int = -head
        for index in range(length):
            parent, node = node, self.nodes.find(node, body[index])
            if not node:
                node = self.nodes.add(parent, body[index])
                self.node(node).head = head
                if index:
                    self.node(parent).follows |= bit(body[index])
                else:
                    self.node(node).peer = self.firsts.ints()[body[0]]
                    self.firsts.ints()[body[0]] = node
        self.node(node).rule = rule

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def predict(self, symbols: cython.int) -> Done:
        self.corners.renew(symbols)
        for head in range(START, symbols):
            self.corner(head)[0] = bit(head)
        grown: cython.bint = True
        while grown:
            grown = False
            for symbol in range(symbols - 1, START - 1, -1):
                first = self.firsts.ints()[symbol]
                while first:
                    corners = self.corner(self.node(first).head)
                    grown |= self.corner(symbol)[0] & ~corners[0] != 0
                    corners[0] |= self.corner(symbol)[0]
                    first = self.node(first).peer
        for number in range(1, self.nodes.records.count):
            node = self.node(number)
            if node.parent > 0:
                self.node(node.parent).predicts |= self.corner(node.symbol)[0]
