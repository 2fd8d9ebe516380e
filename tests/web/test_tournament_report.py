import pytest

import placings
from placings.web.tournament_report import write_report
from tests.tournament import made_up

PHONE = {"width": 390, "height": 800}
FIVE = ["algs", "algs-match-point", "free-fire-champion-rush", "pubg", "pubg-mobile-smash"]


def open_report(page, folder, formats, field):
    write_report(placings.compare_formats(formats, field, runs=50), folder / "r.html")
    page.goto((folder / "r.html").as_uri())


def named_teams():
    players = made_up.season().players["player"].to_list()
    teams = {f"Team {'W' * 40} {number}": players[2 * number :][:2] for number in range(8)}
    return placings.Field(made_up.ratings(), teams)


@pytest.mark.parametrize("field", [lambda: placings.Field(made_up.ratings()), named_teams])
def test_the_chances_of_a_logs_teams_are_said_to_be_for_a_fresh_event(field, page, tmp_path):
    open_report(page, tmp_path, "algs", field())
    (named,) = page.locator(".titles", has=page.get_by_text("Team", exact=True)).all()
    above = named.locator("xpath=preceding-sibling::*[1]").inner_text()
    assert "a fresh event, played from the start with no points counted" in above
    assert "placings standings FORMAT LOG --report FILE" in above
    assert page.problems == []


@pytest.mark.parametrize("skills", ["uniform", [0.1, 0.4, 0.6, 0.9]])
def test_the_arena_has_no_event_under_way_to_speak_of(skills, page, tmp_path):
    cup = placings.Format(points=[3, 1], games=2)
    open_report(page, tmp_path, cup, placings.Field(placings.Arena(4, skills)))
    assert "Title chances" in page.inner_text("body")
    assert "under way" not in page.inner_text("body")


@pytest.mark.parametrize(
    ("scheme", "ground"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(21, 24, 28)")]
)
def test_names_stay_in_sight_as_tables_scroll_on_a_phone(scheme, ground, page, tmp_path):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme=scheme)
    open_report(page, tmp_path, FIVE, named_teams())
    assert page.locator(".titles .scroll").evaluate("box => box.scrollWidth > box.clientWidth")
    for box in page.locator(".scroll:has(table)").all():
        box.evaluate("box => box.scrollLeft = box.scrollWidth")
        for row in (box.locator("tr").first, box.locator("tr").last):
            name, last = row.locator("th, td").first, row.locator("th, td").last
            place = name.bounding_box()
            assert place["x"] == pytest.approx(box.bounding_box()["x"], abs=1)
            assert place["x"] + place["width"] <= last.bounding_box()["x"] + 1
            assert name.evaluate("cell => getComputedStyle(cell).backgroundColor") == ground
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
