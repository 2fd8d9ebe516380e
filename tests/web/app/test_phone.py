"""The live site in Chromium, at a phone's size."""

import pytest
from playwright.sync_api import expect

import placings
from tests.service.matches import TOKEN
from tests.web.app.people import invitation, keeper_of, stored

expect.set_options(timeout=60_000)  # the site's process gives way to other tests
WIDTH = 340
MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture
def phone(browser):
    """Opens a phone with cookies and a cache of its own. No script may fail or be blocked."""
    phones, problems = [], []

    def open_one(scripts=True):
        size = {"width": WIDTH, "height": 700}
        phones.append(
            browser.new_context(viewport=size, has_touch=True, java_script_enabled=scripts)
        )
        page = phones[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "console", lambda line: "Content Security" in line.text and problems.append(line.text)
        )
        return page

    yield open_one
    for each in phones:
        each.close()
    assert problems == []


def join(page, link, name):
    page.goto(link)
    page.get_by_label("our name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("footer")).to_contain_text(f"You are {name}")
    return page


def tap(page, role, name):
    page.get_by_role(role, name=name, exact=True).tap()


def fits(page):
    """It is no wider than the phone, every field has a name, and no table is empty."""
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth") <= WIDTH, page.url
    nameless = """[...document.querySelectorAll("input:not([type=hidden]), select")]
        .filter((field) => !field.labels.length && !field.ariaLabel).map((field) => field.name)"""
    assert page.evaluate(nameless) == [], page.url
    expect(page.locator("table:visible:not(:has(td))")).to_have_count(0)


@pytest.mark.parametrize("scripts", [True, False])
def test_two_members_play_an_evening(serve, path, phone, scripts):
    service = serve(path)
    link = invitation(keeper_of(service))
    ana, other = join(phone(scripts), link, "Ana"), join(phone(scripts), link, MARKUP)
    expect(ana.locator("h1")).to_have_text("No results yet")
    for page in ana, other:
        tap(page, "link", "Enter")

    for name in "Ana", MARKUP:
        tap(ana, "button", name)
        expect(ana.get_by_role("button", name=name)).to_have_attribute("aria-pressed", "true")
    tap(ana, "button", "Save result")
    expect(ana.get_by_role("alert")).to_have_text("Say who won, or that it was a draw.")
    fits(ana)
    tap(ana, "radio", "Ana")
    tap(other, "link", "Finishing order")
    for row, name in enumerate(["Cyril", "Anna", MARKUP], 1):
        other.get_by_label(f"Row {row}, player 1").fill(name)

    ana.get_by_role("button", name="Save result").dblclick()
    expect(ana.locator("h1")).to_have_text(f"Ana beat {MARKUP}")
    expect(ana.locator(".change .up")).to_have_count(1)
    other.keyboard.press("Enter")
    expect(other.get_by_role("alert")).to_contain_text("Nobody is called Anna")
    fits(other)
    other.get_by_role("alert").get_by_role("button", name="Ana", exact=True).tap()
    expect(other.locator("h1")).to_contain_text("Cyril won ahead of Ana")
    fits(other)
    assert stored(service) == [{"Ana": 1, MARKUP: 2}, {"Cyril": 1, "Ana": 2, MARKUP: 3}]

    tap(other, "button", "Take it back")
    expect(other.get_by_role("status")).to_have_text("Taken back.")
    tap(ana, "link", "Teams")
    for name in "Ana", MARKUP:
        tap(ana, "checkbox", name)
    tap(ana, "button", "Make teams")
    tap(ana, "link", "Enter this game")
    tap(ana, "radio", "Draw")
    tap(ana, "button", "Save result")
    expect(ana.locator("h1")).to_contain_text("drew with")
    assert stored(service)[1:] == [{"Ana": 1, MARKUP: 1}]

    tap(other, "link", "Ratings")
    other.get_by_label("Search players").fill("ana")
    other.keyboard.press("Enter")
    expect(other.locator("#list tbody a")).to_have_text(["Ana"])
    expect(other.locator("img")).to_have_count(0)


def test_a_warm_cache_and_a_restart(serve, path, phone):
    service = serve(path)
    keeper = keeper_of(service)
    ana = join(phone(), invitation(keeper), "Ana")
    keeper.enter("Ana", "Bo")
    ana.reload()
    tap(ana, "link", "Bo")
    expect(ana.locator(".plot .mark-line path")).to_have_count(1)
    keeper.enter("Cy", "Bo")
    ana.go_back()
    expect(ana.locator("#list tbody a")).to_have_count(3)

    tap(ana, "link", "Compare")
    tap(ana, "button", "+ Ana")
    keeper.enter("Bo", "Ana")  # while the tab is open
    tap(ana, "button", "+ Bo")
    expect(ana.locator("#versus dt + dd").first).to_have_text("1–1")

    tap(ana, "link", "Enter")
    for role, name in ("button", "Ana"), ("button", "Cy"), ("radio", "Cy"):
        tap(ana, role, name)
    service.process.kill()
    service.process.wait()
    service = serve(path, port=service.port)
    tap(ana, "button", "Save result")
    expect(ana.locator("h1 + p")).to_contain_text("entered by Ana")
    assert len(stored(service)) == 4


def test_the_keepers_pages_fit_a_phone(serve, path, phone, season, tmp_path):
    service, page = serve(path), phone()
    page.goto(service.address)
    tap(page, "link", "Keeper’s sign-in")
    page.get_by_label("Token").fill(TOKEN)
    tap(page, "button", "Sign in")
    expect(page.locator("h1")).to_have_text("No results yet")
    pages = ["", "results", "teams", "enter", "enter?kind=order", "new-player", "keeper"]
    pages += [
        f"keeper/{name}"
        for name in ("invitation", "merge", "forget", "seasons", "publish", "settings")
    ]
    for name in pages:
        page.goto(f"{service.address}/site/{name}")
        fits(page)

    season(matches=12).write_csv(sheet := tmp_path / "season.csv")
    page.goto(f"{service.address}/site/keeper/upload")
    page.get_by_label("File").set_input_files(sheet)
    tap(page, "button", "Preview")
    page.get_by_text("which column is what").tap()
    fits(page)
    tap(page, "button", "Add it to the league")
    expect(page.get_by_role("status")).to_contain_text("Added 12 matches")
    for name in [*pages, "history.html", "about.html", "compare.html", "events/"]:
        page.goto(f"{service.address}/site/{name}")
        fits(page)
    page.locator("main td a").first.tap()
    tap(page, "link", "Correct")
    tap(page, "link", "Correct it")
    expect(page.locator("h1")).to_have_text("Correct this result")
    fits(page)
    page.get_by_label("Place", exact=True).first.fill("9")
    tap(page, "button", "Save the correction")
    expect(page.get_by_role("status")).to_have_text("The result is corrected.")
    assert placings.League(path).corrections().filter(action="replace").height == 1
