"""One wide network on a few noisy examples: trained to the end, stopped early, and with a penalty."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from symnet.checking import regularization as checks
from symnet.checking.warrant import equal, given
from symnet.documents.blocks import Part
from symnet.documents.explain.optimizers import as_in_book, formulas_for
from symnet.documents.lecture import ALONE, Lecture, plot
from symnet.documents.subject import Subject
from symnet.figures.fits import Fit, fits_plot
from symnet.figures.regularization import stopping_plot
from symnet.model.optimizers import DECAY
from symnet.numeric import overfitting as setup
from symnet.numeric.epochs import Outcome
from symnet.numeric.overfitting import Run
from symnet.typeset.prose import Table

_STRENGTHS = Fraction(0), Fraction("0.01"), Fraction(1)  # of a penalty that is not halved


@dataclass(frozen=True)
class Experiment:
    s: Subject  # the wide network, with the few digits that a measured loss deserves
    runs: dict[Fraction, Run]  # by the strength of the penalty
    stopped: Outcome  # early, without a penalty

    @property
    def plain(self) -> Run:
        return self.runs[Fraction(0)]


def experiment(lec: Lecture, s: Subject) -> Experiment:
    factor = 2 if as_in_book(s, "adam").book.halves_penalty else 1
    runs = {}
    for strength in (factor * own for own in _STRENGTHS):
        adam = as_in_book(s, "adam", rate=setup.RATE, weight_decay=strength)
        runs[strength] = setup.trained(adam, watched=not strength)
    stopped = setup.stopped_early(as_in_book(s, "adam", rate=setup.RATE))
    return Experiment(replace(lec.subject(setup.wide_network()), digits=2), runs, stopped)


def overfitting(lec: Lecture, e: Experiment) -> Part:
    data, net = setup.training_data(), e.plain.outcome.network
    checks.require_overfitted(e.plain)
    t = lec.topic(
        "regularization.overfitting",
        examples=given(len(data.x)),
        units=given(setup.UNITS),
        parameters=equal(net.parameter_count, 3 * setup.UNITS + 1, "the parameters are counted"),
        steps=given(setup.EPOCHS),
    )
    canvas = fits_plot([((), net)], data, e.s.speller, lec.theme, setup.TRUTH)
    figure = plot("overfitting", t.say("caption"), canvas)
    return t.part(t.slide(figure, "lead", "then", "so"), figure=figure)


def early_stopping(lec: Lecture, e: Experiment) -> Part:
    outcome, best = e.plain.outcome, checks.best_epoch(e.plain, e.stopped)
    lowest = checks.validation_loss(outcome.validation[best.value], e.stopped)
    t = lec.topic(
        "regularization.stopping",
        held=given(len(setup.validation_data().x)),
        best=best,
        lowest=e.s.cell(lowest),
        last=e.s.cell(checks.validation_loss(e.plain.validation, outcome)),
    )
    canvas = stopping_plot(np.array(outcome.training), np.array(outcome.validation), best.value, lec.theme)
    figure = plot("early-stopping", t.say("caption"), canvas)
    return t.part(t.slide(figure, "lead", "then", "so"), figure=figure)


def growing_penalty(lec: Lecture, s: Subject, e: Experiment) -> Part:
    checks.require_best_between(*e.runs.values())
    f = formulas_for(s)
    t = lec.topic("regularization.strength", decay=f.symbol(DECAY))
    strengths = [f.equals(DECAY, given(own)) for own in e.runs]
    verdicts = [t.text(name) for name in ("none", "some", "much")]
    fits: list[Fit] = [
        ([strength, f": {verdict}"], run.outcome.network)
        for strength, verdict, run in zip(strengths, verdicts, e.runs.values(), strict=True)
    ]
    width, _ = lec.look.room(*ALONE)
    canvas = fits_plot(fits, setup.training_data(), e.s.speller, lec.theme, setup.TRUTH, width)
    figure = plot("penalty-fits", t.say("caption"), canvas)
    losses = [e.s.cell(checks.validation_loss(run.validation, run.outcome)) for run in e.runs.values()]
    table = Table([(), *((own,) for own in strengths)], [[t.say("row"), *((own,) for own in losses)]], "lccc")
    t = t.given(first=losses[0], second=losses[1], third=losses[2], chosen=strengths[1])
    return t.part(t.slide(figure, "lead"), figure=figure, table=table)
