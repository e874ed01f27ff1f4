from xml.etree import ElementTree

from hypothesis import given

from tests.engine.positions import BAR, any_position, position

LIGHT = "#f7f1e3"
DARK = "#23232b"


def shapes(picture, tag):
    return list(ElementTree.fromstring(picture).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def checkers(picture, fill):
    """The centres of one side's checkers on the points and the bar."""
    discs = [disc.attrib for disc in shapes(picture, "circle") if float(disc.get("r")) > 15]
    return [(float(disc["cx"]), float(disc["cy"])) for disc in discs if disc["fill"] == fill]


@given(any_position)
def test_every_checker_is_drawn_up_to_five_a_stack(before):
    picture = before._repr_svg_()
    for counts, fill in ((before.on_roll, LIGHT), (before.waiting, DARK)):
        assert len(set(checkers(picture, fill))) == sum(min(count, 5) for count in counts[1:])
        assert sum(slab.get("fill") == fill for slab in shapes(picture, "rect")) == counts[0]


def test_a_checker_stands_by_its_points_number():
    for point in range(1, BAR):
        picture = position({point: 1}, {BAR: 1})._repr_svg_()
        [(x, y)] = checkers(picture, LIGHT)
        [label] = [text for text in shapes(picture, "text") if text.text == str(point)]
        assert float(label.get("x")) == x
        assert abs(float(label.get("y")) - y) < 40
        assert (x > 250, y > 200) == (not 7 <= point <= 18, point <= 12)


def test_a_tall_stack_shows_its_count_and_the_legend_the_pips():
    texts = [text.text for text in shapes(position({6: 13}, {24: 2})._repr_svg_(), "text")]
    assert texts.count("13") == 2  # the point's number, and the stack
    assert {"78 pips, on roll", "2 pips"} <= set(texts)
