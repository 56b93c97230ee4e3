"""Poster art, drawn from a film's title."""

import textwrap
from html import escape
from random import Random

from sitemirror.catalogue import Film

WIDTH, HEIGHT = 200, 300
# A sky from top to horizon, its light, and the ground.
PALETTES = (
    ("#14213d", "#e76f51", "#ffd166", "#0b1020"),
    ("#03045e", "#00b4d8", "#caf0f8", "#020230"),
    ("#3c096c", "#ff6d9e", "#ffe5a0", "#1a0433"),
    ("#081c15", "#52b788", "#f1faa0", "#04110c"),
    ("#370617", "#dc2f02", "#ffba08", "#1a030b"),
    ("#22223b", "#9a8c98", "#f2e9e4", "#121222"),
    ("#005f73", "#ee9b00", "#fff3c4", "#00222b"),
    ("#10002b", "#7b2cbf", "#80ffdb", "#090018"),
    ("#5f0f40", "#fb8b24", "#fff0d1", "#27061a"),
)


def poster(film: Film) -> str:
    dice = Random(film.title)
    top, horizon, light, ground = dice.choice(PALETTES)
    sky = dice.choice((_sun, _rings, _beams, _stars))(dice, light)
    land = dice.choice((_peaks, _skyline, _waves))(dice, ground)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">'
        f'<linearGradient id="sky" x2="0" y2="1"><stop stop-color="{top}"/>'
        f'<stop offset=".7" stop-color="{horizon}"/></linearGradient>'
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="url(#sky)"/>'
        f"{sky}{land}{_title(film.title, light)}</svg>"
    )


def _sun(dice: Random, colour: str) -> str:
    centre = f'cx="{dice.randint(60, 140)}" cy="{dice.randint(90, 140)}"'
    return "".join(
        f'<circle {centre} r="{radius}" fill="{colour}" opacity="{opacity}"/>'
        for radius, opacity in ((78, 0.1), (58, 0.18), (40, 1))
    )


def _rings(dice: Random, colour: str) -> str:
    centre = f'cx="100" cy="{dice.randint(90, 130)}"'
    return "".join(
        f'<circle {centre} r="{12 + 17 * ring}" fill="none" stroke="{colour}" '
        f'stroke-width="{7 - ring}" opacity="{1 - ring / 7:.2f}"/>'
        for ring in range(6)
    )


def _beams(dice: Random, colour: str) -> str:
    origin = dice.randint(60, 140)
    return "".join(
        f'<path d="M{origin} 210L{x} 0h{dice.randint(18, 44)}z" fill="{colour}" opacity=".35"/>'
        for x in range(-110, 300, 75)
    )


def _stars(dice: Random, colour: str) -> str:
    moon = (dice.randint(45, 155), dice.randint(50, 100), dice.randint(18, 28))
    stars = [(dice.randrange(WIDTH), dice.randrange(160), dice.choice((0.6, 0.9, 1.4))) for _ in range(40)]
    return "".join(f'<circle cx="{x}" cy="{y}" r="{r}" fill="{colour}"/>' for x, y, r in [moon, *stars])


def _peaks(dice: Random, colour: str) -> str:
    def ridge(base: int) -> str:
        return "".join(f"L{x} {base - dice.randint(0, 45)}" for x in range(0, WIDTH + 1, 40))

    return _ground(ridge(190), colour, 0.5) + _ground(ridge(218), colour)


def _skyline(dice: Random, colour: str) -> str:
    def roofs(base: int) -> str:
        return "".join(f"V{base - dice.randint(0, 50)}h{dice.randint(13, 24)}" for _ in range(16))

    return _ground(roofs(190), colour, 0.5) + _ground(roofs(215), colour)


def _waves(dice: Random, colour: str) -> str:
    return "".join(
        _ground(f"V{base}q50 {dice.randint(-40, 40)} 100 0t100 0", colour, opacity)
        for base, opacity in ((160, 0.35), (182, 0.55), (204, 1))
    )


def _ground(outline: str, colour: str, opacity: float = 1) -> str:
    return f'<path d="M0 {HEIGHT}{outline}V{HEIGHT}z" fill="{colour}" opacity="{opacity}"/>'


def _title(title: str, colour: str) -> str:
    lines = textwrap.wrap(title.upper(), 15, max_lines=3, placeholder="…")
    size = min(24, 225 // max(map(len, lines)))
    top = 256 - (len(lines) - 1) * size * 0.6 + size / 3
    spans = [
        f'<text x="100" y="{top + row * size * 1.2:.0f}">{escape(line)}</text>'
        for row, line in enumerate(lines)
    ]
    font = f'font-family="Georgia,serif" font-weight="700" font-size="{size}"'
    return f'<g {font} text-anchor="middle" fill="{colour}">{"".join(spans)}</g>'
