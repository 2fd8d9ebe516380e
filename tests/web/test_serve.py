import http.client
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from urllib.parse import urlencode, urlsplit

import pytest

import placings
from placings import Arena
from placings.arena import simulation

pytest.importorskip("fastapi")
pytest.importorskip("uvicorn")

from placings.web.serve import app
from placings.web.serve.server import Simulator

ENDLESS = {"arena": {"players": 1000, "shrink": False}, "games": 200_000}
PHONE = {"width": 390, "height": 800}
COMPILING = 180_000  # milliseconds that a page may have to wait for cold kernels


@pytest.fixture(scope="module")
def address():
    simulator = Simulator(port=0)
    thread = threading.Thread(target=simulator.run)
    thread.start()
    yield simulator.address
    simulator.stop()
    thread.join()


def send(address, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=180)
    text = body if body is None or isinstance(body, str) else json.dumps(body)
    headers = {"Content-Type": "application/json", **headers}
    connection.request("GET" if body is None else "POST", path, text, headers)
    return connection


def ask(address, path, body=None, **headers):
    with closing(send(address, path, body, **headers)) as connection:
        reply = connection.getresponse()
        text = reply.read().decode()
        return reply.status, json.loads(text) if "json" in reply.headers["Content-Type"] else text


@pytest.fixture
def batches(monkeypatch):
    """Grows by one with each batch of games that the server begins."""
    begun, score = [], simulation._score_batch
    monkeypatch.setattr(simulation, "_score_batch", lambda job: begun.append(job) or score(job))
    return begun


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def wait_until_idle(batches):
    def idle():
        before = len(batches)
        time.sleep(0.7)
        return len(batches) == before

    wait_for(idle)


def test_a_run_is_the_librarys_own(address):
    question = {"arena": {"players": 20, "loot": "random", "penalty": 1}, "games": 300, "seed": 4}
    status, answer = ask(address, "/api/simulate", question)
    assert (status, sum(answer.pop("histogram"))) == (200, 300)
    assert [answer] == Arena(20, loot="random", penalty=1).simulate(300, 4).table().to_dicts()


def test_formats_are_compared_by_the_library(address):
    custom = "lobby = 4\npoints = [3, 1]\ngames = 2"
    _, answer = ask(address, "/api/compare", {"presets": ["algs"], "custom": custom, "runs": 50})
    formats = ["algs", placings.Format.parse(custom, name="custom")]
    assert answer["formats"] == placings.compare_formats(formats, runs=50).table().to_dicts()


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("watch", {"arena": {"players": 1}}, "players is 1"),
        ("watch", {"arena": {"players": 1001}}, "from 2 to 1,000."),
        ("watch", {"arena": {"players": "many"}}, "players is 'many'"),
        ("watch", {"arena": {"penalty": float("nan")}}, "penalty is nan"),
        ("watch", {"arena": {"skills": [1, 1]}}, "skills is"),
        ("watch", {"arena": {"weather": 1}}, "'weather' is not a setting"),
        ("watch", {"seed": -1}, "seed is -1"),
        ("watch", "{", "JSON object"),
        ("watch", [], "JSON object"),
        ("simulate", {"games": 200_001}, "from 1 to 200,000."),
        ("compare", {}, "no format"),
        ("compare", {"presets": ["algs"], "runs": 20_001}, "from 1 to 20,000."),
        ("compare", {"custom": "gmaes = 3"}, "gmaes"),
        ("compare", {"custom": "#" * 4001}, "at most 4,000."),
        ("compare", {"custom": "lobby=500\nsquad=4\ngames=1\npoints=[1]"}, "needs 2,000 players"),
        ("compare", {"custom": "lobby=999\nsquad=20\ngames=1\npoints=[1]"}, "at most 1,000."),
        ("compare", {"custom": "kill_points = -1"}, "from 0 to 1,000,000."),
        ("compare", {"custom": "lobby=2\ngames=1\npoints=[1]", "arena": {"squad": 501}}, "to 500."),
    ],
)
def test_a_bad_request_gets_a_clear_error(address, path, body, message):
    status, answer = ask(address, f"/api/{path}", body)
    assert status == 422
    assert message in answer["error"]


def test_a_file_that_a_request_names_is_not_read(address, tmp_path):
    (path := tmp_path / "cup.toml").write_text("lobby = 4\npoints = [1]\ngames = 1")
    assert placings.Format.load(path).games == 1
    for body in ({"presets": [str(path)]}, {"custom": str(path)}):
        assert ask(address, "/api/compare", body)[0] == 422
    (skills := tmp_path / "skills.csv").write_text("0.5\n1\n")
    assert ask(address, "/api/watch", {"arena": {"skills": str(skills)}})[0] == 422
    assert ask(address, str(path))[0] == 404


def test_only_its_own_host_and_page_are_served(address):
    port = urlsplit(address).port
    assert ask(address, "/", Host=f"localhost:{port}")[0] == 200
    for host in (f"elsewhere.invalid:{port}", f"127.0.0.1.invalid:{port}", "127.0.0.1:1"):
        assert ask(address, "/", Host=host)[0] == 400
    assert ask(address, "/api/watch", {}, Origin="http://elsewhere.invalid")[0] == 403


def test_a_large_body_is_refused(address):
    assert ask(address, "/api/watch", " " * (app.MAX_BODY + 1))[0] == 413


def test_a_long_request_blocks_no_other_and_stops_when_dropped(address, batches):
    with closing(send(address, "/api/simulate", ENDLESS)):
        wait_for(lambda: batches)
        assert ask(address, "/")[0] == ask(address, "/api/watch", {})[0] == 200
    wait_until_idle(batches)
    assert sum(batch.games for batch in batches) < ENDLESS["games"]


def test_a_request_that_runs_out_of_time_says_so(address, monkeypatch):
    monkeypatch.setattr(app, "MAX_SECONDS", 0.2)
    status, answer = ask(address, "/api/simulate", ENDLESS)
    assert status == 422
    assert "more than 0.2 seconds" in answer["error"]


def test_a_port_in_use_is_refused(cli):
    with socket.create_server(("127.0.0.1", 0)) as held:
        refused = cli("serve", "--port", held.getsockname()[1])
    assert refused.code == 2
    assert "--port" in refused.err


@pytest.mark.slow
def test_the_command_serves_until_ctrl_c_even_during_long_work():
    command = [sys.executable, "-m", "placings", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            with closing(send(address, "/api/simulate", ENDLESS)) as long:
                assert ask(address, "/api/watch", {})[0] == 200
                server.send_signal(signal.SIGINT)
                assert long.getresponse().status == 503
            assert "Traceback" not in server.communicate(timeout=60)[1]
            assert server.returncode == 0
        finally:
            server.kill()


@pytest.fixture
def page(page):
    page.set_default_timeout(COMPILING)
    return page


def test_change_an_option_run_and_read_the_result(address, page):
    page.goto(address)
    page.get_by_label("Shrinking zone").uncheck()
    page.locator("[name=skills]").select_option("uniform")
    page.get_by_role("link", name="Run thousands").click()
    page.locator("[name=games]").fill("500")
    expected = Arena(skills="uniform", shrink=False).simulate(500).table().row(0, named=True)
    page.get_by_role("button", name="Run").click()
    for _ in ("as set", "from the URL"):
        command = page.locator("#history code").inner_text()
        assert command == "placings arena --skills uniform --no-shrink --games 500"
        assert page.inner_text("#spearman") == f"{expected['spearman']:.3f}"
        assert page.inner_text("#best-wins") == f"{expected['best_wins']:.1%}"
        assert page.url == f"{address}/?skills=uniform&shrink=false&games=500#simulate"
        page.goto("about:blank")
        page.goto(f"{address}/?skills=uniform&shrink=false&games=500#simulate")
    assert page.problems == []


def test_a_game_plays_out_on_the_canvas(address, page):
    page.goto(f"{address}/?players=12&terrain=true&shrink_rate=5&seed=2")
    page.get_by_text("correlate at").wait_for()
    played = Arena(12, terrain=True, shrink_rate=5).simulate(1, seed=2)
    assert f"correlate at {played.table()['spearman'][0]:.2f}" in page.inner_text("#story")
    by_skill = played.per_player().sort("skill", descending=True)["rank"].cast(str).to_list()
    listed = [place for at, place in enumerate(by_skill) if at < 8 or place == "1"]
    assert page.locator("#leaders td:last-child").all_inner_texts() == listed
    colours = page.locator("canvas").evaluate(
        "c => new Set(new Uint32Array(c.getContext('2d').getImageData(0, 0, c.width, c.height)"
        ".data.buffer)).size"
    )
    assert colours > 20
    assert page.problems == []


def test_formats_are_compared_and_their_names_stay_text(address, page):
    page.goto(f"{address}/?presets=pubg&runs=40#compare")
    page.get_by_text("A format of your own").click()
    page.locator("textarea").fill('name = "<i>cup</i>"\npoints = [1]\ngames = 3')
    page.get_by_role("button", name="Compare").click()
    page.locator("#formats tbody tr").nth(1).wait_for()
    assert page.locator("#formats td:first-child").all_inner_texts() == ["pubg", "<i>cup</i>"]
    assert page.problems == []


def test_the_page_shows_a_refusal_and_can_stop_a_long_run(address, page, batches):
    page.goto(f"{address}/?players=1&shrink=false&games=200000#simulate")
    page.get_by_role("button", name="Run").click()
    assert "Players is 1" in page.get_by_role("alert").inner_text()
    page.locator("[name=players]").fill("1000")
    page.get_by_role("button", name="Run").click()
    wait_for(lambda: batches)
    page.get_by_role("button", name="Stop").click()
    page.get_by_text("Stopped.").wait_for()
    wait_until_idle(batches)
    assert sum(batch.games for batch in batches) < 200_000


def test_back_and_forward_keep_the_page_and_its_address_together(address, page):
    def shown():
        view = page.locator("section:visible").get_attribute("data-view")
        return page.url.removeprefix(f"{address}/"), view, page.input_value("[name=loot]")

    page.goto(f"{address}/?players=6")
    page.get_by_role("link", name="Run thousands").click()
    page.locator("[name=loot]").select_option("random")
    page.get_by_role("link", name="Compare formats").click()
    steps = [
        ("?players=6", "watch", "off"),
        ("?players=6#simulate", "simulate", "off"),
        ("?players=6&loot=random#simulate", "simulate", "random"),
        ("?players=6&loot=random#compare", "compare", "random"),
    ]
    for move, expected in [(page.go_back, steps[2::-1]), (page.go_forward, steps[1:])]:
        for step in expected:
            move()
            assert shown() == step
    page.go_back()
    page.go_back()
    page.get_by_role("link", name="Watch a game").click()
    assert shown() == ("?players=6#watch", "watch", "off")
    assert page.problems == []


def test_edit_keeps_what_was_written_until_told_otherwise(address, page):
    page.goto(f"{address}/#compare")
    presets, text = placings.Format.presets(), page.locator("textarea")
    for name in ("algs", "pubg"):
        page.get_by_label(f"Edit a copy of {name}", exact=True).click()
        assert text.input_value() == presets[name]
    text.fill("games = 3")
    page.get_by_label("Edit a copy of pubg", exact=True).click()
    assert text.input_value() == "games = 3"
    page.get_by_role("button", name="Replace it with pubg").click()
    assert text.input_value() == presets["pubg"]


def test_a_squad_size_that_the_formats_overrule_and_the_verdict(address, page):
    page.goto(f"{address}/?squad=3&presets=algs,pubg&runs=20#compare")
    page.get_by_role("button", name="Compare").click()
    page.locator("#formats td").first.wait_for()
    assert "differ in size" in page.inner_text("#verdict")
    twice = {"presets": ["algs"], "custom": placings.Format.presets()["algs"], "runs": 20}
    assert ask(address, "/api/compare", twice)[1]["verdict"].startswith("Too close to call")
    own_size = {"arena": {"squad": 3}, "custom": "points = [1]\ngames = 1"}
    assert "whole squads of 3" in ask(address, "/api/compare", own_size)[1]["error"]


def test_the_winner_is_listed_however_weak(address, page):
    def winner(seed):  # in the order of skill
        players = Arena(30).simulate(1, seed).per_player().sort("skill", descending=True)
        return players["rank"].arg_min()

    seed = next(seed for seed in range(100) if winner(seed) >= 8)
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{address}/?players=30&seed={seed}")
    page.locator("#leaders td").first.wait_for()
    page.locator("#time").press("End")
    assert page.inner_text("#leaders tr.winner").startswith(str(winner(seed) + 1))


def test_a_failed_request_can_be_tried_again_and_two_players_get_a_caveat(address, page):
    page.route("**/api/watch", lambda route: route.abort(), times=1)
    page.goto(f"{address}/?players=2&games=50")
    page.get_by_role("button", name="Try again").click()
    page.locator("#leaders td").first.wait_for()
    assert not page.get_by_role("button", name="Try again").is_visible()
    page.get_by_role("link", name="Run thousands").click()
    page.get_by_role("button", name="Run").click()
    page.locator("#history td").first.wait_for()
    assert page.inner_text("#best-wins") == "100.0%"
    assert "the weakest player has 0" in page.inner_text(".result .caveat")


@pytest.mark.parametrize(
    ("link", "shown"),
    [
        ("?games=50#simulate", "#best-wins"),
        ("?presets=algs,pubg&runs=20#compare", "#verdict"),
        ("#compare", "#verdict"),
        ("?runs=0#compare", "[data-view=compare] .error"),
    ],
)
def test_a_shared_link_shows_its_answer_on_the_screen_of_a_phone(address, page, link, shown):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}/{link}")
    page.locator(shown).wait_for()
    assert page.inner_text(shown)
    assert is_on_screen(page.locator(shown))


def is_on_screen(part):
    box = part.bounding_box()
    return 0 <= box["y"] <= PHONE["height"] - box["height"]


def test_edit_brings_the_box_onto_the_screen_of_a_phone(address, page):
    page.set_viewport_size(PHONE)
    page.goto(address)
    page.click("[href='#compare']")
    page.get_by_label("Edit a copy of algs", exact=True).click()
    assert is_on_screen(page.locator("textarea"))
    page.locator("textarea").fill("games = 3")
    page.get_by_label("Edit a copy of algs", exact=True).click()
    assert is_on_screen(page.locator("textarea"))
    assert is_on_screen(page.locator("#kept"))


@pytest.mark.parametrize(
    ("scheme", "ground"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(21, 24, 28)")]
)
def test_the_names_of_formats_stay_in_sight_on_a_phone(address, page, scheme, ground):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme=scheme)
    custom = f'name = "{"W" * 40}"\npoints = [1]\ngames = 1'
    page.goto(f"{address}/?{urlencode({'custom': custom, 'runs': 20})}#compare")
    page.locator("#formats td").first.wait_for()
    assert page.locator(".scroll:visible").evaluate("box => (box.scrollLeft = 999, box.scrollLeft)")
    for cell in page.locator("#formats tr > :first-child").all():
        place = cell.bounding_box()
        assert place["x"] == pytest.approx(16, abs=1)  # the page's margin
        assert place["width"] < PHONE["width"] / 2
        assert cell.evaluate("cell => getComputedStyle(cell).backgroundColor") == ground


def test_the_verdict_and_its_table_round_a_half_alike(address, page):
    cup = placings.Format.parse(custom := "lobby = 4\npoints = [1]\ngames = 1")
    seed = next(
        seed
        for seed in range(200)
        if placings.compare_formats(cup, runs=16, seed=seed).table()["best_wins"][0] == 9 / 16
    )
    link = urlencode({"presets": "", "custom": custom, "runs": 16, "seed": seed})
    page.goto(f"{address}/?{link}#compare")
    assert page.inner_text("#formats b") == "56.2%"
    assert "wins 56.2% of the time" in page.inner_text("#verdict")


@pytest.mark.parametrize("digits", [1, 2, 3])
def test_the_page_rounds_as_python_does(address, page, digits):
    page.goto(address)
    values = [scale * count / 2000 for count in range(-2000, 2001) for scale in (1, 100)]
    rounded = page.evaluate(
        "async ([values, digits]) => {"
        "  const { fixed } = await import('/results.js');"
        "  return values.map((value) => fixed(value, digits));"
        "}",
        [values, digits],
    )
    assert rounded == [f"{value:.{digits}f}" for value in values]


# Each box with its label, its advice, a number too small and a number too large.
NUMBER_BOXES = {
    "players": ("Players", "a whole number from 2 to 1,000", "1", "1,001"),
    "squad": ("Squad size", "a whole number from 1 to 500", "0", "501"),
    "shrink_rate": ("Zone speed", "a number from 0 to 20", "-1", "20.5"),
    "skill_weight": ("Weight of skill", "a number from 0 to 1", "-0.1", "2"),
    "penalty": ("Movement penalty", "a number from 0 to 1", "-0.1", "2"),
    "seed": ("Seed", "a whole number from 0 to 9,007,199,254,740,991", "-1", "1e+30"),
    "games": ("Games", "a whole number from 1 to 200,000", "0", "200,001"),
    "runs": ("Runs", "a whole number from 1 to 20,000", "0", "20,001"),
}


def refusal_on(page):
    with page.expect_response("**/api/*"):
        page.locator("section:visible .primary").click()
    return page.get_by_role("alert").inner_text()


@pytest.mark.parametrize("name", NUMBER_BOXES)
def test_a_wrong_number_is_refused_by_its_label_and_with_the_true_limits(address, page, name):
    label, advice, *outside = NUMBER_BOXES[name]
    page.goto(f"{address}/?players=4")
    page.locator("#leaders td").first.wait_for()
    boxes = page.locator("input[type=number]").evaluate_all("all => all.map((box) => box.name)")
    assert set(boxes) == set(NUMBER_BOXES)
    page.click("[href='#compare']" if name == "runs" else "[href='#simulate']")
    numbers = [*outside, "2.5"] if "whole" in advice else outside
    found = {"": "needs a number", "e": "needs a number"}
    found |= {number.replace(",", ""): f"is {number}" for number in numbers}
    for typed, words in found.items():
        page.locator(f"[name={name}]").clear()
        page.locator(f"[name={name}]").press_sequentially(typed)
        assert refusal_on(page) == f"{label} {words}. Give {advice}."


@pytest.mark.parametrize(
    "arena",
    [
        {"players": 2, "squad": 1, "shrink_rate": 0, "skill_weight": 0, "penalty": 0},
        {"players": 1000, "squad": 500, "shrink_rate": 20, "skill_weight": 1, "penalty": 1},
    ],
)
def test_the_stated_limits_are_themselves_taken(address, arena):
    question = {"arena": arena, "games": 1, "seed": 9_007_199_254_740_991}
    assert ask(address, "/api/simulate", question)[0] == 200


def test_formats_and_choices_are_refused_in_the_words_of_the_page(address, page):
    page.goto(f"{address}/?loot=plenty#simulate")
    refused = page.get_by_role("alert").inner_text()
    assert refused == "Loot is not set. Choose off, random or skilful."
    page.goto(f"{address}/?presets=#compare")
    assert page.get_by_role("alert").inner_text().startswith("There is no format to compare.")
    page.get_by_text("A format of your own", exact=True).click()
    for text, start in {
        "games = 0": "Your format cannot be used: games is 0.",
        "#" * 4001: "Your format has 4,001 characters. Give at most 4,000.",
        "#" * 40_000: "This is too long. A format may have at most 4,000 characters",
    }.items():
        page.locator("textarea").fill(text)
        assert refusal_on(page).startswith(start)


@pytest.mark.parametrize("width", [340, 880, 1280])
def test_nothing_overflows_the_window(address, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{address}/?games=20&runs=20")
    for view, shown in (("watch", "#leaders"), ("simulate", "#history"), ("compare", "#formats")):
        page.click(f"[href='#{view}']")
        if view != "watch":
            page.click(f"[data-view={view}] .primary")
        page.locator(f"{shown} td").first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
