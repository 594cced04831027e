"""The report's pictures, as SVG. No text of the user's goes into them."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Arc, Circle, Rectangle

from mocap_core import rig
from mocap_core.arrays import Floats
from mocap_sports.basketball import court
from mocap_sports.coach.form import MEASURES, RELEASE, TIMES, Form, lift_of
from mocap_sports.coach.session import Shot
from mocap_sports.physics import Ball

SCORED, MISSED, REFERENCE, PLAYER = "#1a9463", "#d6455b", "#d98a00", "#2467d6"
INK, FAINT = "#46516a", "#c9d0dc"
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "mocap",  # The same shots give the same file
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": FAINT,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}
MOST_NUMBERS = 20
_END_LINE, _LANE = 1.575, (4.9, 5.8)


def shot_chart(shots: Sequence[Shot]) -> str:
    figure = _figure(4.0)
    floor, ring = figure.subplots(1, 2, width_ratios=(3, 2))
    _draw_court(floor)
    ring.add_patch(Circle((0, 0), court.RING_RADIUS, fill=False, color="#f0662a", linewidth=3))
    ring.plot([-0.9, 0.9], [court.BOARD_X] * 2, color=INK, linewidth=3)
    reach = min(max(0.6, 1.15 * max(shot.error for shot in shots)), 1.0)
    for shot in shots:
        x, y, _ = shot.details["position"]
        _mark(floor, -y, x, shot)
        # A wild shot is drawn at the edge.
        share = min(1, 0.93 * reach / max(shot.error, 1e-9))
        spot = -shot.details["miss_left"] * share, shot.details["miss_long"] * share
        _mark(ring, *spot, shot)
        if len(shots) <= MOST_NUMBERS:
            ring.annotate(str(shot.number), spot, (5, 3), textcoords="offset points")
    ring.set(
        xlim=(-reach, reach),
        ylim=(-reach, reach),
        aspect=1,
        title="Where each came down; wild ones at the edge",
    )
    ring.set(xlabel="left and right, m", ylabel="short and long, m")
    return _svg(figure)


def arcs(shots: Sequence[Shot], reference: Shot | None) -> str:
    figure = _figure(3.6)
    axes = figure.subplots()
    for shot in shots:
        colour = REFERENCE if shot is reference else SCORED if shot.scored else MISSED
        width = 2.5 if shot is reference else 0.9
        axes.plot(*_arc(shot).T, color=colour, linewidth=width, zorder=2 + width)
    axes.plot([-court.RING_RADIUS, court.BOARD_X], [court.RING_HEIGHT] * 2, "#f0662a", linewidth=3)
    axes.plot([court.BOARD_X] * 2, [court.BOARD.low[2], court.BOARD.high[2]], INK, linewidth=3)
    axes.set(xlabel="from the ring, m", ylabel="height, m")
    axes.set_aspect(1, adjustable="datalim")
    return _svg(figure)


def curves(forms: Sequence[Form], chosen: Form, reference: Form) -> str:
    figure = _figure(4.6)
    grid = figure.subplots(2, 3, sharex=True)
    for index, (axes, measure) in enumerate(zip(grid.flat, MEASURES, strict=True)):
        axes.axvline(0, color=FAINT, linestyle=":")
        for form in forms:
            axes.plot(TIMES, form.curves[:, index], color=FAINT, linewidth=0.8)
        axes.plot(TIMES, reference.curves[:, index], color=REFERENCE, linewidth=2.2)
        axes.plot(TIMES, chosen.curves[:, index], color=PLAYER, linewidth=1.6)
        axes.set_title(f"{measure.title}, {measure.unit.strip().replace('°', 'degrees')}")
    grid[1, 1].set_xlabel("seconds from the release, on the reference's clock")
    return _svg(figure)


def figures(chosen: Form, reference: Form) -> str:
    figure = _figure(3.0)
    lift = lift_of(reference)
    moments = {
        "Lift": lift,
        "Rising": (2 * lift + RELEASE) // 3,
        "Set": (lift + 2 * RELEASE) // 3,
        "Release": RELEASE,
        "Follow-through": RELEASE + 12,
    }
    for axes, (title, index) in zip(figure.subplots(1, 5), moments.items(), strict=True):
        for form, colour in ((reference, REFERENCE), (chosen, PLAYER)):
            _draw_body(axes, form.poses.positions[index], colour)
        axes.axhline(0, color=FAINT)
        axes.set(xlim=(-0.6, 0.8), ylim=(-0.05, 2.5), aspect=1)
        axes.set_title(title, loc="center")
        axes.set_axis_off()
    return _svg(figure)


def _draw_body(axes: Axes, joints: Floats, colour: str) -> None:
    """From the side. The limbs on the far side are fainter."""
    for joint, parent in list(enumerate(rig.PARENTS))[1:]:
        alpha = 0.3 if rig.JOINTS[joint].startswith("left") else 0.9
        x, _, z = joints[[parent, joint]].T
        axes.plot(x, z, color=colour, alpha=alpha, linewidth=2.4, solid_capstyle="round")
    x, _, z = joints[rig.index("head")]
    axes.add_patch(Circle((x + 0.02, z + 0.09), 0.09, fill=False, color=colour, linewidth=2))


def _draw_court(axes: Axes) -> None:
    """Seen from above, with the ring at the top."""
    (width, depth), side = _LANE, court.THREE_POINT_SIDE
    corner = math.acos(side / court.THREE_POINT_RADIUS)
    across = 2 * court.THREE_POINT_RADIUS
    axes.add_patch(Rectangle((-7.5, _END_LINE), 15, -11, color="#f7efe2"))
    axes.add_patch(Rectangle((-width / 2, _END_LINE), width, -depth, color="#e2e9f5"))
    axes.add_patch(Circle((0, 0), court.RING_RADIUS, fill=False, color="#f0662a", linewidth=2))
    for centre, size, start in (((0, 0), across, corner), ((0, _END_LINE - depth), 3.6, 0)):
        ends = {"theta1": 180 + math.degrees(start), "theta2": -math.degrees(start)}
        axes.add_patch(Arc(centre, size, size, color=INK, linewidth=0.8, **ends))
    foot = -court.THREE_POINT_RADIUS * math.sin(corner)
    axes.vlines([-side, side], foot, _END_LINE, color=INK, linewidth=0.8)
    axes.plot([-0.9, 0.9], [court.BOARD_X] * 2, color=INK, linewidth=2)
    axes.set(aspect=1, title="Where each was taken")
    axes.set_axis_off()


def _mark(axes: Axes, x: float, y: float, shot: Shot) -> None:
    marker, colour = ("o", SCORED) if shot.scored else ("x", MISSED)
    axes.plot(x, y, marker, color=colour, alpha=0.85, markeredgewidth=1.8)


def _arc(shot: Shot) -> Floats:
    """(n, 2) along the line to the ring and up, until it is well on its way down."""
    position, velocity, spin = (np.array(shot.details[k]) for k in ("position", "velocity", "spin"))
    ball, points = Ball(court.BALL, position, velocity, spin), [position]
    level = min(court.RING_HEIGHT, position[2])
    while ball.velocity[2] > 0 or ball.position[2] > level:
        ball.advance(1 / 120)
        points.append(ball.position)
        level = court.RING_HEIGHT if ball.position[2] > court.RING_HEIGHT else level
    forward = -position[:2] / max(math.hypot(*position[:2]), 1e-9)
    path = np.array(points)
    return np.stack([path[:, :2] @ forward, path[:, 2]], axis=1)


def _figure(height: float) -> Figure:
    return Figure((9, height), layout="constrained")


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
    )
    return "<svg" + text.getvalue().partition("<svg")[2]
