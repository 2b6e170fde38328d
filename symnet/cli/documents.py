"""Commands that write documents."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import symnet
from symnet.cli import options as o

Title = Annotated[str | None, Option(metavar="WORDS", help="For the title page.")]
Author = Annotated[str | None, Option(metavar="NAME", help="For the title page.")]
Course = Annotated[str | None, Option(metavar="NAME", help="For the title page.")]
Date = Annotated[str | None, Option(metavar="DATE", help="For the title page.")]
Templates = Annotated[
    Path | None, Option(metavar="DIR", help="Your own templates and words; see 'symnet templates'.")
]
KeepEdited = Annotated[
    bool, Option("--keep-edited", help="Leave edited files as they are, and update the others.")
]
Aspect = Annotated[str | None, Option(metavar="16:9|4:3", help="The shape of the slides.")]
BeamerTheme = Annotated[
    str | None, Option(metavar="NAME", help="For slides.tex and handout.tex, such as Madrid or Warsaw.")
]
Pptx = Annotated[bool, Option("--pptx", help="Also write slides.pptx. Needs the extra 'office'.")]
PptxTemplate = Annotated[
    Path | None, Option(metavar="FILE", help="Write slides.pptx in the design of your .pptx or .potx file.")
]


def build(
    net: o.Net,
    output: o.Folder,
    notation: o.Notation = None,
    activations: o.Activations = None,
    theme: o.Theme = "default",
    title: Title = None,
    author: Author = None,
    course: Course = None,
    date: Date = None,
    templates: Templates = None,
    seed: o.Seed = None,
    loss: Annotated[
        str | None, Option(metavar=o.LOSSES, help="One that suits the outputs, unless given.")
    ] = None,
    rate: Annotated[
        str | None, Option(metavar="NUMBER", help="The learning rate of the worked step.")
    ] = None,
    data: o.Data = None,
    columns: o.Columns = None,
    target_column: o.TargetColumn = None,
    one_hot: o.OneHot = None,
    drop_missing: o.DropMissing = False,
    encoding: o.Encoding = None,
    decimal_comma: o.DecimalComma = False,
    aspect: Aspect = None,
    beamer_theme: BeamerTheme = None,
    pptx: Pptx = False,
    pptx_template: PptxTemplate = None,
    force: o.Force = False,
    keep_edited: KeepEdited = False,
) -> None:
    """Verify a network, and write its notes, slides, equations, figures and verify.py."""
    own = o.network(net, activations, seed)
    asked = o.request(columns, target_column, one_hot, drop_missing, encoding)
    needs_classes = own.activations[-1].name in ("step", "heaviside") or "entropy" in (loss or "")
    own, points = o.points(data, own, replace(asked, classes=needs_classes))
    with o.progress() as report:
        written = symnet.build(
            own,
            output,
            notation,
            theme=theme,
            title=title,
            author=author,
            course=course,
            date=date,
            templates=templates,
            seed=seed or 0,
            loss=loss,
            rate=rate,
            data=points,
            decimal_comma=decimal_comma,
            aspect=aspect,
            beamer_theme=beamer_theme,
            pptx=pptx_template or pptx,
            force=force,
            keep_edited=keep_edited,
            progress=report,
        )
    print(written)


def whole_course(
    output: o.Folder,
    lessons: Annotated[
        str | None, Option(metavar="LESSONS", help="Numbers or names from 'symnet list', such as 1-3,deep.")
    ] = None,
    notation: o.Notation = None,
    theme: o.Theme = "default",
    title: Title = None,
    author: Author = None,
    course: Course = None,
    date: Date = None,
    templates: Templates = None,
    decimal_comma: o.DecimalComma = False,
    aspect: Aspect = None,
    beamer_theme: BeamerTheme = None,
    pptx: Pptx = False,
    pptx_template: PptxTemplate = None,
    force: o.Force = False,
    keep_edited: KeepEdited = False,
) -> None:
    """Write a first course on multilayer perceptrons, as notes and slides."""
    with o.progress() as report:
        written = symnet.course(
            output,
            notation,
            lessons=lessons,
            decimal_comma=decimal_comma,
            aspect=aspect,
            beamer_theme=beamer_theme,
            pptx=pptx_template or pptx,
            theme=theme,
            title=title,
            author=author,
            course=course,
            date=date,
            templates=templates,
            force=force,
            keep_edited=keep_edited,
            progress=report,
        )
    print(written)


def exercises(
    net: o.Net,
    output: o.Folder,
    variants: Annotated[int, Option(metavar="N", help="How many different sheets.")] = 1,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same sheets.")] = 0,
    questions: Annotated[
        str | None,
        Option(
            metavar="NAMES",
            help="Names from 'symnet list', such as forward,gradient; all that suit unless given.",
        ),
    ] = None,
    notation: o.Notation = None,
    activations: o.Activations = None,
    theme: o.Theme = "default",
    title: Title = None,
    author: Author = None,
    course: Course = None,
    date: Date = None,
    templates: Templates = None,
    decimal_comma: o.DecimalComma = False,
    force: o.Force = False,
    keep_edited: KeepEdited = False,
) -> None:
    """Write problem sheets, worked solutions, an answer key and moodle.xml.

    Each variant keeps the network's shape and draws small weights of its own.
    """
    own = o.network(net, activations)
    with o.progress() as report:
        written = symnet.exercises(
            own,
            output,
            notation,
            variants=variants,
            seed=seed,
            questions=questions,
            theme=theme,
            title=title,
            author=author,
            course=course,
            date=date,
            templates=templates,
            decimal_comma=decimal_comma,
            force=force,
            keep_edited=keep_edited,
            progress=report,
        )
    print(written)


def render(
    template: Annotated[
        Path, Argument(metavar="TEMPLATE", help="Your LaTeX, Typst or Markdown, with \\VAR{…} in it.")
    ],
    net: o.Net,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Standard output unless given.")
    ] = None,
    notation: o.Notation = None,
    activations: o.Activations = None,
    theme: o.Theme = "default",
    templates: Templates = None,
    seed: o.Seed = None,
    decimal_comma: o.DecimalComma = False,
    force: o.Force = False,
) -> None:
    """Fill your own template with the network's equations, numbers and figures."""
    text = symnet.render(
        template,
        o.network(net, activations, seed),
        output,
        notation,
        theme=theme,
        templates=templates,
        decimal_comma=decimal_comma,
        force=force,
    )
    if output:
        print(f"Wrote {output}")
    else:
        print(text, end="")


def copy_templates(output: o.Folder, force: o.Force = False, keep_edited: KeepEdited = False) -> None:
    """Copy out the shipped document templates, notations, themes and networks, to change them."""
    from symnet.api.catalogue import copy_templates

    print(copy_templates(output, force, keep_edited))


COMMANDS: dict[str, Callable[..., None]] = {
    "build": build,
    "course": whole_course,
    "exercises": exercises,
    "render": render,
    "templates": copy_templates,
}
