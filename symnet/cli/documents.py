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


def _needs_classes(net: "symnet.Network", loss: str | None) -> bool:
    return net.activations[-1].name in ("step", "heaviside") or "entropy" in (loss or "")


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
    """Verify a network, and write its notes, slides, equations, figures, page and verify.py."""
    own = o.network(net, activations, seed)
    asked = o.request(columns, target_column, one_hot, drop_missing, encoding)
    own, points = o.points(data, own, replace(asked, classes=_needs_classes(own, loss)))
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
    """Write a course on neural networks, from the perceptron to attention, as notes and slides."""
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


def page(
    net: o.Net,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .html file to write.")],
    notation: o.Notation = None,
    activations: o.Activations = None,
    theme: o.Theme = "default",
    title: Annotated[str | None, Option(metavar="WORDS", help="The page's heading.")] = None,
    templates: Templates = None,
    seed: o.Seed = None,
    loss: Annotated[
        str | None, Option(metavar=o.LOSSES, help="One that suits the outputs, unless given.")
    ] = None,
    rate: Annotated[str | None, Option(metavar="NUMBER", help="The learning rate to start with.")] = None,
    data: o.Data = None,
    columns: o.Columns = None,
    target_column: o.TargetColumn = None,
    one_hot: o.OneHot = None,
    drop_missing: o.DropMissing = False,
    encoding: o.Encoding = None,
    decimal_comma: o.DecimalComma = False,
    force: Annotated[bool, Option("--force", help="Overwrite the file.")] = False,
) -> None:
    """Write a web page with sliders, on which the diagram, the equations and a plot move together."""
    from symnet.api.pages import checked_page_path

    o.refuse_overwriting(checked_page_path(output), force)
    own = o.network(net, activations)
    asked = o.request(columns, target_column, one_hot, drop_missing, encoding)
    own, points = o.points(data, own, replace(asked, classes=_needs_classes(own, loss)))
    made = symnet.page(
        own,
        notation,
        data=points,
        loss=loss,
        rate=rate,
        theme=theme,
        title=title,
        seed=seed or 0,
        templates=templates,
        decimal_comma=decimal_comma,
    )
    print("\n".join([f"Wrote {made.save(output)}", *made.notes]))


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


def exam(
    file: Annotated[Path, Argument(metavar="EXAM", help="The TOML file that describes the paper.")],
    output: o.Folder,
    variants: Annotated[int | None, Option(metavar="N", help="In place of the file's.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="In place of the file's.")] = None,
    notation: o.Notation = None,
    theme: o.Theme = "default",
    templates: Templates = None,
    decimal_comma: o.DecimalComma = False,
    force: o.Force = False,
    keep_edited: KeepEdited = False,
) -> None:
    """Write an exam's variants, their solutions with a marking scheme, an answer key and moodle.xml."""
    with o.progress() as report:
        written = symnet.exam(
            file,
            output,
            notation,
            variants=variants,
            seed=seed,
            theme=theme,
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
    variant: Annotated[int, Option(metavar="N", help="Which numbers each question(…) gets.")] = 1,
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
        variant=variant,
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
    "page": page,
    "exercises": exercises,
    "exam": exam,
    "render": render,
    "templates": copy_templates,
}
