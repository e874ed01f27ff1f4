"""An arm's figures and its differences from another: their intervals, verdicts and plot."""

from pathlib import Path

import numpy as np
import pytest

from bg.train.sweep.arms import SLICES, RunResult, SettingResult
from bg.train.sweep.intervals import pr_margin, student_95
from bg.train.sweep.result import SweepResult


def arm(figures, name="a", seconds=8.0):
    """For each seed, one figure serves as its points and, with 10 added, as its PR."""
    runs = [
        RunResult(
            folder=Path(),
            seed=seed,
            points_per_game=figure,
            cpu_seconds=seconds,
            pr=10 + figure,
            pr_slices=[10 + figure] * SLICES,
            curve=[(seconds / 2, 20 + figure), (seconds, 10 + figure)],
        )
        for seed, figure in figures.items()
    ]
    return SettingResult({"loss": name}, runs)


def test_the_interval_is_students_over_the_seeds():
    assert arm({1: 0.1, 2: 0.2, 3: 0.6}).ci95 == pytest.approx((-0.3572, 0.9572), abs=1e-4)
    widths = [student_95(degrees) for degrees in (9, 10, 30, 120)]
    assert widths == pytest.approx([2.262, 2.228, 2.042, 1.980], abs=1e-3)


def test_a_difference_pairs_the_seeds_that_both_arms_finished():
    first = arm({1: -1.0, 2: 2.0, 3: 0.0, 4: 1.0})
    second = arm({1: -0.8, 3: 0.25, 4: 1.3})
    points = second.points_minus(first)
    assert (points.mean, *points.ci95) == pytest.approx((0.25, 0.1258, 0.3742), abs=1e-4)
    assert second.pr_minus(first).ci95 == pytest.approx(points.ci95)

    assert (points.verdict, second.pr_minus(first).verdict) == ("stronger", "weaker")
    assert (first.points_minus(second).verdict, first.pr_minus(second).verdict) == (
        "weaker",
        "stronger",
    )
    assert first.pr_minus(first).verdict == "too close to tell"
    assert arm({1: 0.5}).pr_minus(first).verdict == "needs more seeds"
    assert arm({9: 0.5}).pr_minus(first) is None


@pytest.mark.parametrize("seeds", [3, 20])
@pytest.mark.parametrize(
    ("of_seeds", "shared", "own"), [(1, 0, 0), (0, 1, 0.1), (0, 0, 1), (1, 1, 1), (0.3, 1, 1)]
)
def test_a_pr_interval_holds_the_truth_wherever_the_noise_is(seeds, of_seeds, shared, own):
    """The truth is 0. The noise is each seed's, the benchmark's, or one seed's on one slice."""
    rng = np.random.default_rng(1)
    sweeps = 300
    by_slice = shared * rng.normal(size=(sweeps, 1, SLICES))
    by_slice = by_slice + own * rng.normal(size=(sweeps, seeds, SLICES))
    tables = of_seeds * rng.normal(size=(sweeps, seeds, 1)) + by_slice * SLICES**0.5
    means = tables.mean(axis=(1, 2))
    margins = np.array([pr_margin(table) for table in tables])
    assert np.mean(np.abs(means) <= margins) > 0.92
    assert np.median(margins) < 1.25 * student_95(seeds - 1) * means.std()


def test_the_plot_has_a_curve_in_a_band_for_each_arm():
    arms = [arm({1: 0.0, 2: 1.0}), arm({1: 2.0, 2: 3.0}, "$\\b$\x1b", seconds=16)]
    figure = SweepResult(Path(), "net", 2, arms).figure()
    figure.draw_without_rendering()
    curves = figure.axes[-1]
    assert curves.lines[1].get_xydata().tolist() == [[8, 22.5], [16, 12.5]]
    assert set(curves.collections[1].get_paths()[0].vertices[:, 1]) == {12, 13, 22, 23}
    assert curves.get_legend().texts[1].get_text() == "loss=$\\b$\\x1b"


def test_the_report_says_when_the_arms_cost_different_times():
    def report(seconds):
        return str(SweepResult(Path(), "net", 2, [arm({1: 0.0}), arm({1: 1.0}, "b", seconds)]))

    assert "2.0 times the CPU time" in report(16)
    assert "times the CPU time" not in report(8.5)
