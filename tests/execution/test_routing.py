from hypothesis import given, strategies as st

from cgsearch.execution.cluster.routing import Batch, Router
from cgsearch.graphs.structure import Component, Family


def test_a_term_goes_to_the_seat_that_holds_most_of_its_fits():
    router = Router(4)
    families = Family(0, (5,)), Family(1, (5,)), Family(2, (6,))
    for seat, family in zip((2, 3, 3), families, strict=True):
        router.record(seat, family)
    component = Component(families, ((0, 1), (1, 2)))
    assert list(router.homes([component])) == [3]
    router.forget(3)
    assert list(router.homes([component])) == [2]


def test_terms_that_need_one_new_fit_go_together():
    router, old, new = Router(4), Family(0, (5,)), Family(1, (5,))
    router.record(3, old)
    assert list(router.homes([new, Component((old, new), ((0, 1),)), Family(1, (6,)), old])) == [1, 1, 1, 3]


def test_an_idle_seat_takes_over_the_end_of_the_longest_queue():
    batch = Batch("value", 10, [Family(0, (parent,)) for parent in range(1, 7)], Router(2))
    assert batch.take(1, 9, staffed={0, 1}) == [3, 4, 5]


def test_a_question_that_a_dead_actor_held_goes_first_and_alone():
    batch = Batch("value", 10, [Family(index % 2, (index + 2,)) for index in range(8)], Router(2))
    lost = batch.take(0, 2, staffed={0, 1})
    batch.deaths.update(lost)
    batch.give_back(0, lost)
    assert [batch.take(1, 9, staffed={1}) for _ in range(5)] == [[0], [2], [4, 6], [1, 3, 5, 7], []]


@given(st.lists(st.integers(0, 9), max_size=40), st.sets(st.integers(0, 3), min_size=1), st.randoms())
def test_every_question_is_dealt_once_whoever_asks(nodes, staffed, random):
    batch, answered = Batch("value", 10, [Family(node, ()) for node in nodes], Router(4)), []
    while taken := batch.take(seat := random.choice(sorted(staffed)), random.randint(1, 6), staffed):
        done = random.randint(1, len(taken))
        answered += taken[:done]
        batch.give_back(seat, taken[done:])
    assert sorted(answered) == list(range(len(nodes))) and batch.waiting == 0
