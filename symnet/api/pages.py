"""`symnet.page` and the page it returns."""

from html import escape
from pathlib import Path
from typing import Any

from symnet.api.documents import about, own_templates, with_data
from symnet.documents.lecture import Lecture
from symnet.figures.theme import load_theme
from symnet.formats.files import PathLike, as_path, write_files
from symnet.formats.words import wording
from symnet.model.errors import SymnetError, whole
from symnet.model.losses import loss_for
from symnet.model.network import Network, require_dense_chain, shape_name
from symnet.model.numbers import checked_rate
from symnet.typeset.forms import notation_for
from symnet.web.contents import require_room
from symnet.web.html import PageFile, page_file

_FRAME = 'sandbox="allow-scripts allow-downloads" style="width: 100%; height: 760px; border: 0"'


def checked_page_path(path: PathLike) -> Path:
    target = as_path(path)
    if target.suffix.lower() not in (".html", ".htm"):
        raise SymnetError(f"{target}: a page is an HTML file. Give a name that ends in .html.")
    return target


class Page:
    """An interactive page. It displays in a notebook. `notes` say what it leaves out or made up."""

    def __init__(self, file: PageFile, shape: str) -> None:
        self._file, self._shape = file, shape
        self.notes = tuple(file.notes)

    def save(self, path: PathLike) -> Path:
        """Write the .html file, which needs no other."""
        target = checked_page_path(path)
        write_files({target: self.html().encode()})
        return target

    def html(self) -> str:
        return self._file.text

    def _repr_html_(self) -> str:
        return f'<iframe title="{self._shape}" {_FRAME} srcdoc="{escape(self.html())}"></iframe>'

    def __repr__(self) -> str:
        return f"<Page of {self._shape}: {self._file.warrant}>"


def page(
    net: Network, notation: PathLike | None = None, *, data: Any = None, loss: str | None = None,
    rate: Any = None, theme: PathLike = "default", title: str | None = None, seed: int = 0,
    templates: PathLike | None = None, decimal_comma: bool = False,
) -> Page:  # fmt: skip
    """A web page on which the network's weights and inputs have sliders, and on which it trains.

    `data` is ``(X, Y)`` or the name of a data set. `loss` and `rate` are those that it opens with.
    Missing weights are drawn with `seed`. `templates` is a folder with your own words.
    """
    require_dense_chain(net, "a page")
    require_room(net)
    lec = Lecture(notation_for(net, notation), load_theme(theme), False, whole(seed, "seed", 0))
    lec.loss = None if loss is None else loss_for(net, loss)
    lec.rate = None if rate is None else checked_rate(rate)
    if data is not None:
        net, lec.data = with_data(net, data)
    lec.subject(net, lec.loss)
    with wording(own_templates(templates), decimal_comma):
        return Page(page_file(lec, net, about(title=title).get("title")), shape_name(net))
