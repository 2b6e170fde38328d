"""All the optimisers in the valley."""

from dataclasses import replace

from symnet.checking import optimizers as checks
from symnet.checking.warrant import close, given, require
from symnet.documents.blocks import Part
from symnet.documents.lecture import plot
from symnet.documents.lessons.optimizers.stage import TONES, Stage, final_loss, name_of, trail_of
from symnet.documents.prose import joined, quoted
from symnet.figures import surfaces
from symnet.figures.styles import FULL_WIDTH
from symnet.figures.surfaces import Trail
from symnet.model.optimizers import BETA, GAMMA, RATE, Optimizer
from symnet.numeric import valley
from symnet.typeset.prose import Prose, Table

_HEIGHT, _DIGITS = 160, 2
_SETTINGS = RATE, BETA, GAMMA


def _row(stage: Stage, optimizer: Optimizer, trail: Trail) -> list[Prose]:
    s = stage.f.s
    settings = [optimizer.settings.get(own) for own in _SETTINGS]
    by_curvature = sum(c / 2 * w**2 for c, w in zip(valley.CURVATURES, trail.points[-1], strict=True))
    loss = close(final_loss(trail), by_curvature, "the table has the loss at the end of the path")
    cells = [joined(s.cell(given(own))) if own else () for own in settings]
    return [joined(quoted(name_of(optimizer))), *cells, joined(replace(s, digits=_DIGITS).cell(loss))]


def all_paths(stage: Stage) -> Part:
    optimizers = [stage.tuned(name) for name in TONES]
    trails = [trail_of(own) for own in optimizers]
    plain, momentum, nesterov, *_ = trails
    require(all(final_loss(own) < final_loss(plain) / 5 for own in trails[1:]), "all end far lower")
    swings = [checks.travel(own.points[:, 1]) for own in (nesterov, momentum)]
    require(swings[0] < swings[1] / 2, "Nesterov's momentum swings less")

    t = stage.topic("comparison", knows_batches=stage.follows_backpropagation)
    size = stage.lec.look.room(FULL_WIDTH, _HEIGHT)
    canvas = surfaces.paths_apart_plot(stage.sparse_surface, trails, stage.lec.theme, size)
    figure = plot("optimizers-compared", t.say("caption"), canvas)
    header = [t.say("name"), *(joined(stage.f.symbol(own)) for own in _SETTINGS), t.say("final")]
    table = Table(header, [_row(stage, *pair) for pair in zip(optimizers, trails, strict=True)], "lllll")
    return t.part(t.slide(figure), figure=figure, table=table)
