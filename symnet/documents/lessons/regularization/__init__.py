"""Lesson 20: overfitting, and three remedies: stopping early, a penalty on the weights, and dropout."""

from symnet.documents.blocks import Part
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import basics
from symnet.documents.lessons.regularization import dropout, fits, penalty
from symnet.documents.subject import Subject
from symnet.model.losses import LOSSES


def _reminder(lec: Lecture) -> list[Part]:
    """For a course that leaves out backpropagation."""
    if "backward symbols" in lec.taught:
        return []
    t = lec.topic("regularization.reminder")
    return [t.part(t.slide(None, "loss", "descent", "backward"))]


def regularization(lec: Lecture, forward_pass: Subject) -> list[Part]:
    s = forward_pass.backward(LOSSES[forward_pass.speller.settings["training.squared_loss"]])
    experiment = fits.experiment(lec, s)
    return [
        *basics.network(lec, forward_pass),
        *_reminder(lec),
        fits.overfitting(lec, experiment),
        fits.early_stopping(lec, experiment),
        penalty.penalty(lec, s),
        penalty.decay(lec, s),
        fits.growing_penalty(lec, s, experiment),
        penalty.adamw(lec, s),
        *dropout.dropout(lec, s),
    ]
