from selectolax.lexbor import LexborHTMLParser

from policy.evaluation.report import Curve, Episode, Report, Step, bar_plot, line_plot
from policy.statistics import mean, proportion

MARKUP = '<script>alert("$x^$")</script>'


def test_every_block_keeps_text_as_text(tmp_path):
    report = Report(MARKUP, MARKUP)
    report.section(MARKUP, MARKUP)
    report.headline({MARKUP: MARKUP})
    report.table(MARKUP, [MARKUP], [[MARKUP, MARKUP]])
    report.plot(MARKUP, line_plot([Curve(MARKUP, [1, 2], [0.5, proportion(3, 4)])], MARKUP, MARKUP))
    report.plot(MARKUP, bar_plot([MARKUP], {MARKUP: [1], "other": [proportion(1, 2)]}, MARKUP, MARKUP))
    report.episodes([Episode(MARKUP, [Step(MARKUP, MARKUP, MARKUP)], MARKUP, [MARKUP])])

    page = LexborHTMLParser(report.write(tmp_path / "new").read_text(encoding="utf-8"))

    assert not page.css("script, link, [src]")
    assert [MARKUP in drawing.text() for drawing in page.css("svg")] == [True, True]
    assert page.css_first("li span").text() == MARKUP


def test_cells_are_shown_by_their_type():
    report = Report("Results")
    report.table("Cells", [], [["row", proportion(81, 263), 0.5, 2500, None, mean([])]])
    cells = [cell.text() for cell in LexborHTMLParser(report.html()).css("td")]
    assert cells == ["0.308 0.255 to 0.366", "0.500", "2,500", "n/a", "n/a"]
