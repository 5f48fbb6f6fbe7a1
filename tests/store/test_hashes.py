from streamlearn.store.hashes import Hashes


def test_it_has_what_a_set_has():
    values = [("line", str(number)) for number in range(6000)]
    hashes = Hashes(values[::3])
    assert list(filter(hashes.has, values)) == values[::3]
    assert not Hashes([]).has("any")
