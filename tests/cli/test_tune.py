from random import Random

import pytest

from streamlearn import tuning as tune
from streamlearn.settings import Settings
from tests.harness import run
from tests.languages import lines, orders, palindromes, requests
from tests.learners.weighted.targets import AGREEMENT


def choice(*arguments, **more):
    last = run("tune", "--json", *arguments, **more).json[-1]
    assert last["event"] == "choice"
    return last["args"]


def test_the_papers_learner_is_chosen_where_it_is_right():
    assert choice(input=lines(palindromes(150))) == ["-k", "0", "-l", "0"]


def test_the_choice_is_flags_that_learn_takes_and_that_work(state):
    sample = [line.upper() for line in lines(requests(700))]
    arguments = choice("--lowercase", input=sample)
    assert arguments == ["--weighted", "--lowercase"]
    run("learn", "--state", state, *arguments, input=sample)
    probes = ["please move2 the big1 box2 to the box1", "move1 the the box1", "move1 box1 the"]
    checked = run("check", "--state", state, "--json", input=probes, code=1)
    assert [line["accepted"] for line in checked.json] == [True, False, False]
    assert choice("--state", state) == arguments


def test_bad_examples_change_the_choice(tmp_path):
    sample, bad = lines(orders(400)), tmp_path / "bad.txt"
    bad.write_text(f"walk left left\nrun and and look\n{sample[0]}\n")
    result = run("tune", "--json", "--bad", bad, "--no-near-misses", input=sample)
    trials = {" ".join(trial["args"]): trial for trial in result.json[:-1]}
    assert trials["-k 0 -l 0"]["bad"]["accepted"] > 0
    assert trials[" ".join(result.json[-1]["args"])]["bad"] == {"accepted": 0, "tried": 2}
    assert "left out" in result.err


def test_the_table_names_the_best_whatever_the_order_of_the_input():
    sample = lines(orders(300))
    table = run("tune", input=sample).out
    assert table == run("tune", input=sample[::-1]).out
    [starred] = [line for line in table.splitlines() if line.startswith("*")]
    assert table.splitlines()[-1] == "best: streamlearn learn " + starred[2:14].strip()


def test_a_graph_that_would_be_too_large_is_made_from_a_part(monkeypatch):
    monkeypatch.setattr(tune, "MOST_GRAPH", 1_500_000)
    for trial in tune.Experiment(orders(400), [], True).run(Settings()):
        assert (trial.cut_to is None) != trial.candidate.has_graph


def test_with_too_few_sentences_it_recommends_nothing():
    few = ["a b", "c d", "a d", "c b"]
    result = run("tune", input=few)
    assert not result.out and "recommends nothing" in result.err
    assert run("tune", "--json", "--lowercase", input=few).json == [
        {"event": "choice", "args": ["--lowercase"], "recommended": False}
    ]


def test_wrong_agreement_at_a_distance_counts_as_an_error():
    *trials, chosen = run("tune", "--json", input=lines(AGREEMENT.sample(500, Random(0)))).json
    by_flags = {" ".join(trial["args"]): trial for trial in trials}
    assert by_flags[" ".join(chosen["args"])]["error"] == by_flags["--weighted"]["error"] == 0
    cautious = by_flags["--caution 3"]
    assert cautious["good"]["accepted"] == cautious["good"]["tried"]
    assert cautious["near_misses"]["accepted"] < 5 and cautious["error"] > 50


def test_the_smaller_grammar_wins_a_tie():
    experiment = tune.Experiment(orders(300), [], True)
    perfect = [
        tune.Trial(candidate, tune.Tally(100, 100))
        for candidate in (tune.Candidate(2, 2), tune.Candidate(weighted=True))
    ]
    assert experiment.best(perfect, Settings()).candidate.weighted
    assert perfect[0].rules > perfect[1].rules > 0
    perfect[1].good.accepted = 99
    assert experiment.best(perfect, Settings()) is perfect[0]


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        ([], "", "no sentences"),
        (["--trees"], "a", "for sentences"),
        (["--bad", "-"], "a", "standard input"),
        (["--bad", "no-such-file"], "a", "no such file"),
        (["--no-near-misses"], "a", "--bad"),
        ([], b"a\n\xff\n", "<stdin>"),
    ],
)
def test_mistakes(arguments, text, cause):
    assert cause in run("tune", *arguments, input=text, code=2).err


def test_it_says_that_a_given_k_is_not_used():
    assert "not used" in run("tune", "-k", 1, input=lines(palindromes(20))).err


def test_an_endless_input_is_thinned_as_it_is_read_whatever_its_order(monkeypatch):
    monkeypatch.setattr(tune, "MOST_TOKENS", 1000)
    sentences = [("say", str(number % 50), str(number // 50)) for number in range(20_000)]
    one = tune.Experiment(iter(sentences * 2), sentences[:3], True)
    other = tune.Experiment(reversed(sentences * 2), sentences[:3], True)
    assert one.splits == other.splits and one.contradicted == sorted(sentences[:3])
    assert one.one_in >= 32 and 16_000 < one.distinct < 24_000 and 150 < one.used <= 333


def test_a_graph_that_would_not_fit_the_memory_limit_learns_from_a_part():
    experiment = tune.Experiment(orders(400), [], True)
    _, taken = experiment._trained(
        Settings(max_memory=1 << 20), tune.Candidate(), experiment.splits[0]
    )
    assert 0 < taken < len(experiment.splits[0].train)
