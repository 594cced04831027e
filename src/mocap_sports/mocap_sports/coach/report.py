"""The report: one HTML file that loads nothing."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources
from string import Template
from typing import NamedTuple

import matplotlib as mpl
import numpy as np

from mocap_core import rig
from mocap_sports.coach import charts, form
from mocap_sports.coach.session import Session, Shot

MOST_DIFFERENCES = 4


class _Figure(NamedTuple):
    title: str
    unit: str
    decimals: int
    scale: float = 1

    def show(self, value: float) -> str:
        return f"{round(value * self.scale, self.decimals) + 0.0:.{self.decimals}f}{self.unit}"


_FIGURES = {
    "release_height": _Figure("Release height", " m", 2),
    "release_angle": _Figure("Release angle", "°", 1),
    "speed": _Figure("Speed", " m/s", 2),
    "entry_angle": _Figure("Entry angle", "°", 1),
    "miss_long": _Figure("Long", " cm", 0, 100),
    "miss_left": _Figure("Left", " cm", 0, 100),
    "knee_angle": _Figure("Knee in the dip", "°", 0),
    "elbow_angle": _Figure("Elbow at release", "°", 0),
}
_MISSES = {"air": "air ball", "rim": "off the rim", "bank": "off the board"}


def best_of(shots: Sequence[Shot]) -> Shot:
    return min(shots, key=lambda shot: (not shot.scored, shot.error))


def report(session: Session, reference: Shot, chosen: Shot | None = None) -> str:
    """`chosen` is drawn over the reference. By default it is the shot that differs most."""
    shots, model = session.shots, form.form_of(reference)
    others = {shot: form.aligned(shot, model) for shot in shots if shot is not reference}
    gaps = {shot: form.differences([each], model) for shot, each in others.items()}
    chosen = chosen or max(gaps, key=lambda shot: sum(g for g, _ in gaps[shot]), default=reference)
    own = others.get(chosen, model)
    called = f"shot {reference.number}" + (
        "" if reference in shots else f" of {reference.recording}"
    )
    usual = form.differences(list(others.values()), model) if others else []
    with mpl.rc_context(charts.STYLE):
        markup = {
            "shot_chart": charts.shot_chart(shots),
            "arcs": charts.arcs(shots, reference),
            "figures": charts.figures(own, model),
            "curves": charts.curves(list(others.values()), own, model),
        }
    markup |= {
        "notes": _items(_notes(session)),
        "usual": _advice(usual, bool(others)),
        "particular": _advice(gaps.get(chosen, []), chosen is not reference),
        "consistency": _consistency(shots),
        "shots": _table(
            ["Shot", "Result", *(each.title for each in _FIGURES.values()), "Largest difference"],
            (_row(shot, gaps.get(shot)) for shot in shots),
        ),
    }
    text = {
        "player": ", ".join(session.performers),
        "scored": f"{sum(shot.scored for shot in shots)} of {len(shots)}",
        "error": f"{100 * np.median([shot.error for shot in shots]):.0f} cm",
        "angle": f"{np.mean([shot.details['release_angle'] for shot in shots]):.0f}°",
        "tendency": _tendency(shots),
        "reference": called,
        "chosen": str(chosen.number),
    }
    page = Template(resources.files("mocap_sports.coach").joinpath("page.html").read_text("utf-8"))
    return page.substitute(markup, **{key: escape(value) for key, value in text.items()})


def _notes(session: Session) -> Iterable[str]:
    details = [shot.details for shot in session.shots]
    yield "The ball is simulated from the player's motion."
    if session.moved:
        yield (
            "Put on the free-throw line and turned to the ring, which hides a steady error to one "
            f"side: {', '.join(session.moved)}."
        )
    if any(each["calibrated"] for each in details):
        yield "The first free throws calibrated the player's strength, for all the shots."
    else:
        yield "There is no calibration, so long and short depend on the game's gain."
    if details[0]["assist"]:
        yield f"The shots had an assist of {details[0]['assist']:g}."
    knee = rig.index("right_lower_leg")
    if any(shot.motion.poses.confidences[:, knee].max() < rig.MEASURED for shot in session.shots):
        yield "The legs were not measured, so do not trust the knee's figures."


def _tendency(shots: Sequence[Shot]) -> str:
    if len(shots) < 3:
        return "It takes at least three shots to say anything of consistency."
    long, left = (
        float(np.std([100 * shot.details[key] for shot in shots], ddof=1))
        for key in ("miss_long", "miss_left")
    )
    worse = "how hard the push is" if long > left else "where the push points"
    return (
        f"Shots scatter by {long:.0f} cm in length and {left:.0f} cm sideways, "
        f"so there is more to gain from {worse}."
    )


def _advice(differences: Sequence[tuple[float, str]], compared: bool) -> str:
    nothing = "Nothing differs noticeably." if compared else "There is no other shot to compare."
    return _items([words for _, words in differences[:MOST_DIFFERENCES]] or [nothing])


def _consistency(shots: Sequence[Shot]) -> str:
    rows = []
    for key, figure in _FIGURES.items():
        values = np.array([shot.details[key] for shot in shots if key in shot.details])
        # A ball that never gets up to the ring has no entry angle.
        values = values[values > 0] if key == "entry_angle" else values
        if len(values):
            spread = f"± {figure.show(values.std(ddof=1))}" if len(values) > 1 else ""
            mean, least, most = map(figure.show, (values.mean(), values.min(), values.max()))
            rows.append([figure.title, mean, spread, least, most])
    return _table(["", "Mean", "Standard deviation", "Least", "Most"], rows)


def _row(shot: Shot, differences: Sequence[tuple[float, str]] | None) -> list[str]:
    result = f"in, {shot.style}" if shot.scored else _MISSES.get(shot.style, shot.style)
    figures = (
        figure.show(shot.details[key]) if key in shot.details else ""
        for key, figure in _FIGURES.items()
    )
    words = "The reference" if differences is None else differences[0][1] if differences else "None"
    return [f"{shot.number} · {shot.recording} at {shot.time:.1f}\xa0s", result, *figures, words]


def _items(lines: Iterable[str]) -> str:
    return "".join(f"<li>{escape(line)}</li>" for line in lines)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>"
