"""Lesson 18: the learning rate, and rules that do better than gradient descent."""

from symnet.documents.blocks import Part
from symnet.documents.lecture import Lecture
from symnet.documents.lessons.optimizers import adaptive, comparison, momentum, narrow_valley, rates
from symnet.documents.lessons.optimizers.stage import stage_for
from symnet.documents.subject import Subject


def optimizers(lec: Lecture, s: Subject) -> list[Part]:
    stage = stage_for(lec, s)
    return [
        *([] if stage.follows_backpropagation else [rates.reminder(stage)]),
        rates.three_rates(stage),
        rates.largest_rate(stage),
        narrow_valley.contours(stage),
        narrow_valley.zigzag(stage),
        momentum.rule(stage),
        momentum.by_hand(stage),
        momentum.unrolled(stage),
        momentum.nesterov(stage),
        adaptive.adagrad_and_rmsprop(stage),
        adaptive.adam(stage),
        adaptive.correction(stage),
        adaptive.first_step(stage),
        comparison.all_paths(stage),
    ]
