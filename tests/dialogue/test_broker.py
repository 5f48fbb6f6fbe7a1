import random

from streamlearn.dialogue.broker import Broker


def broker_with(questions, *names):
    broker = Broker(timeout=10)
    broker.pose(questions)
    return broker, *map(broker.join, names)


def test_oracles_share_a_round():
    broker, one, other = broker_with(range(10), "a", "b")
    assert broker.lend(one, 100, 0) == [0, 1, 2, 3, 4]
    assert broker.lend(other, 3, 0) == [5, 6, 7]


def test_the_queries_of_one_that_leaves_go_to_another():
    broker, one, other = broker_with([1, 2, 3, 4], "a", "b")
    broker.lend(one, 2, 0)
    broker.answered(one, [1], 0)
    broker.leave(one)
    assert broker.lend(other, 9, 0) == [2, 3, 4]


def test_so_do_those_of_one_that_is_silent_and_it_gets_no_more_until_it_speaks():
    broker, slow, other = broker_with([1, 2, 3, 4], "a", "b")
    assert broker.lend(slow, 2, 0) == [1, 2]
    broker.answered(slow, [1], 5)
    broker.answered(other, broker.lend(other, 2, 5), 5)
    assert broker.deadline(other) == 15
    assert broker.lend(other, 9, 14) == []
    assert broker.lend(other, 9, 15) == [2]
    broker.pose([5])
    assert broker.lend(slow, 9, 16) == []
    broker.answered(slow, [2], 17)
    assert broker.lend(slow, 9, 17) == [5]


def test_an_answer_on_its_way_is_not_asked_for_again():
    broker, one = broker_with([1, 2], "a")
    broker.answered(one, broker.lend(one, 1, 0), 0)
    broker.pose([1, 2])
    assert broker.lend(one, 9, 0) == [2]


def test_what_one_does_not_know_is_offered_to_other_names_last():
    broker, one, twin, other = broker_with([2], "a", "a", "b")
    broker.doubted(1, ["a"])
    assert broker.lend(other, 9, 0) == [2]
    broker.answered(other, [2], 0)
    assert broker.lend(one, 9, 0) == broker.lend(twin, 9, 0) == []
    assert broker.lend(other, 9, 0) == [1]
    broker.leave(other)
    broker.settled([1])
    assert broker.lend(broker.join("c"), 9, 0) == []


def test_whatever_oracles_do_no_query_is_lost_or_sent_once_answered():
    for seed in range(200):
        rng, answered = random.Random(seed), set()
        broker, *oracles = broker_with(range(30), "a", "b", "c")
        for now in range(60):
            oracle, move = rng.choice(oracles), rng.random()
            if move < 0.5:
                held = set(oracle.held)
                assert not (answered | held) & set(broker.lend(oracle, rng.randint(1, 5), now))
            elif move < 0.8:
                some = sorted(oracle.held)[: rng.randint(0, 3)]
                broker.answered(oracle, some, now)
                broker.stored(some)
                answered.update(some)
            elif move < 0.9:
                broker.pose(set(range(30)) - answered)
            else:
                broker.leave(oracle)
                oracles[oracles.index(oracle)] = broker.join("d")
        last = broker.join("e")
        while nodes := broker.lend(last, 99, 1000):
            answered.update(nodes)
        assert answered == set(range(30))


def test_a_budget_bounds_the_different_queries_that_are_lent():
    broker = Broker(10, budget=3)
    gone, stays = broker.join("gone"), broker.join("stays")
    broker.pose(range(4))
    assert broker.lend(gone, 9, 0) == [0, 1]
    broker.leave(gone)
    assert sorted(broker.lend(stays, 9, 0)) == [0, 1, 2] and not broker.spent
    broker.answered(stays, [0, 1, 2], 0)
    broker.pose([3, 4])
    assert broker.spent and broker.lend(stays, 9, 0) == []
