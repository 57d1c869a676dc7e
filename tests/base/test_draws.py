import numpy as np

from regscope.base.draws import scattered


def test_few_rows_are_all_drawn():
    assert scattered(5, 5).tolist() == [0, 1, 2, 3, 4]


def test_each_stretch_gives_one_row_and_no_cycle_is_picked_out():
    drawn = scattered(70_000, 10_000)
    assert (drawn // 7 == np.arange(10_000)).all()
    assert np.bincount(drawn % 7).min() > 1_300
