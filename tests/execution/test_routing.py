from hypothesis import given, strategies as st

from cgsearch.execution.routing import Batch
from cgsearch.graphs.structure import Component, Family, Move


def test_a_node_keeps_to_one_seat_and_a_component_follows_its_new_fit():
    old, new = Family(0, (5,)), Family(1, (5,))
    questions = [old, new, Component((old, new), ((0, 1),)), (Move(2, 3, 1),), (Move(3, 4, 1),), Family(5, ())]
    batch = Batch("value", 10, questions, seats=2)
    assert [batch.take(seat, 9, staffed={0, 1}) for seat in (0, 1)] == [[0, 3], [1, 2, 4, 5]]


def test_an_idle_seat_takes_over_the_end_of_the_longest_queue():
    batch = Batch("value", 10, [Family(0, (parent,)) for parent in range(1, 7)], seats=2)
    assert batch.take(1, 9, staffed={0, 1}) == [3, 4, 5]


def test_a_question_that_a_dead_worker_held_goes_first_and_alone():
    batch = Batch("value", 10, [Family(index % 2, (index + 2,)) for index in range(8)], seats=2)
    lost = batch.take(0, 2, staffed={0, 1})
    batch.deaths.update(lost)
    batch.give_back(0, lost)
    assert [batch.take(1, 9, staffed={1}) for _ in range(5)] == [[0], [2], [4, 6], [1, 3, 5, 7], []]


@given(st.lists(st.integers(0, 9), max_size=40), st.sets(st.integers(0, 3), min_size=1), st.randoms())
def test_every_question_is_dealt_once_whoever_asks(nodes, staffed, random):
    batch, answered = Batch("value", 10, [Family(node, ()) for node in nodes], seats=4), []
    while taken := batch.take(seat := random.choice(sorted(staffed)), random.randint(1, 6), staffed):
        done = random.randint(1, len(taken))
        answered += taken[:done]
        batch.give_back(seat, taken[done:])
    assert sorted(answered) == list(range(len(nodes))) and batch.waiting == 0
