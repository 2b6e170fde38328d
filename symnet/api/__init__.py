"""The public functions, and the objects that they return."""

import warnings

from symnet.model.errors import SymnetWarning
from symnet.model.network import NOTEBOOK_VIEWS, Network


def _picture(net: Network) -> str:
    from symnet.api.figures import diagram

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SymnetWarning)  # a notebook is no slide
        return diagram(net).svg()


NOTEBOOK_VIEWS["image/svg+xml"] = _picture
