"""The network on the lecturer's own data."""

from symnet.checking import predictions as checked
from symnet.checking.warrant import given
from symnet.documents.blocks import Part
from symnet.documents.lecture import Lecture, plot
from symnet.documents.subject import Subject
from symnet.figures import predictions
from symnet.numeric.predictions import scores, shows_classes, true_classes


def on_data(lec: Lecture, s: Subject) -> list[Part]:
    assert lec.data is not None
    data, t = lec.data, lec.topic("data.fit", rows=given(len(lec.data.x)))
    if shows_classes(s.net, data):
        predicted = scores(s.net, data.x).argmax(axis=1)
        result = t.say("classes", right=checked.right(s.net, data.x, predicted, true_classes(data)))
    else:
        result = t.say("numbers", error=s.cell(checked.typical_error(s.net, data.x, data.y)))
    t = t.given(result=result, how=t["plot"].say(predictions.data_kind(s.net, data)))
    figure = plot(
        "data", t.say("caption"), predictions.data_plot(s.net, data, s.speller, lec.theme, marked=0)
    )
    return [t.part(t.slide(figure, "lead"), figure=figure)]
