"""Reviewing in a real browser, by keyboard alone."""

from contextlib import contextmanager
from threading import Thread

import pytest
from browsing import chromium, expect, needs_chromium
from toy_games import FPS, MADE, board, remake, seen, write_run
from werkzeug.serving import make_server

from courtside.files import read_json, read_yaml
from courtside.review.folder import RunFolder
from courtside.review.reruns import Reruns
from courtside.review.server import make_app

pytestmark = needs_chromium
NAME = "<img src=x onerror=alert(1)> O'Neal"


@pytest.fixture
def page():
    with chromium() as browser:
        page, faults = browser.new_page(), []
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        yield page
        assert not faults


@contextmanager
def reviewing(root, page, monkeypatch):
    """This run has no caches, so its last stages stand in for the workflow."""
    monkeypatch.setattr(Reruns, "_snakemake", lambda _: remake(root))
    reruns = Reruns(run := RunFolder(root))
    server = make_server("127.0.0.1", 0, make_app(run, "token", reruns), threaded=True)
    Thread(target=server.serve_forever).start()
    try:
        page.goto(f"http://127.0.0.1:{server.port}/token/videos/q1.html")
        expect(page.locator("#editor")).to_be_visible()
        yield
    finally:
        server.shutdown()
        server.server_close()
        reruns.finish()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_a_game_is_reviewed_from_start_to_end_and_outlasts_the_server(root, page, monkeypatch):
    result, chosen = page.locator("#result"), page.locator("#chosen")
    with reviewing(root, page, monkeypatch):
        expect(page.locator("#left")).to_have_text("2 left")
        press(page, "n")
        expect(chosen).to_contain_text("Made or missed?")
        press(page, "x", "c")
        expect(chosen).to_contain_text("Which team?")
        press(page, "t", "p")
        expect(page.get_by_label("Number")).to_be_focused()
        press(page, "5", "Enter", "l")
        expect(page.locator("#place")).to_be_focused()
        press(page, "ArrowRight", "Enter")
        expect(page.locator("#left")).to_contain_text("None left")

        press(page, "j", "Delete", "z")
        expect(chosen).to_contain_text("Number 7 in red")
        press(page, "ArrowRight", "ArrowRight", "ArrowRight", "i", "m", "3", "t", "t")
        expect(result).to_have_text("White 3Red 2")
        press(page, "?")
        expect(page.locator("#keys")).to_contain_text("Undo")
        press(page, "Escape", "g")
        page.get_by_label("Team 1").fill(NAME)
        page.get_by_label("Roster").last.fill(f"5, {NAME}\n7 Jo Park")
        page.get_by_role("button", name="Save").press("Enter")
        expect(result).to_have_text(f"{NAME} 3Red 2")
        expect(page.locator("#plays")).to_contain_text(f"{NAME} (5)")

    press(page, "x")
    expect(page.locator("#message")).to_contain_text("nothing is saved")
    game = read_json(root / "results/games/match.json")
    assert game["teams"]["Red"]["players"]["5"]["points"] == 2
    assert game["plays"][2]["position"] == [3.5, 7.6]
    assert game["teams"]["Red"]["defensive_rebounds"] == 1
    with reviewing(root, page, monkeypatch):
        expect(result).to_have_text(f"{NAME} 3Red 2")
        page.set_viewport_size({"width": 360, "height": 740})
        press(page, "j")
        expect(page.locator("#fields")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_page_follows_the_file_and_marks_a_fixed_cameras_court(root, page, monkeypatch):
    with reviewing(root, page, monkeypatch):
        (root / "corrections.csv").write_text("video,start,end,outcome\nq1,2,3.5,made\n")
        expect(page.locator("#result")).to_contain_text("White 3")
        page.get_by_role("button", name="Camera").press("Enter")
        page.get_by_role("button", name="Mark the court").press("Enter")
        picture, plan = page.locator("#camera canvas"), page.locator("#camera .court")
        for x, y in (0.05, 0.05), (0.5, 0.05), (0.5, 0.95), (0.05, 0.95):
            for target in (plan, picture):
                box = target.bounding_box()
                shrink = 0.5 if target is picture else 1
                target.click(
                    position={
                        "x": (0.5 + shrink * (x - 0.5)) * box["width"],
                        "y": y * box["height"],
                    }
                )
        expect(page.locator("#camera")).to_be_hidden()
    assert "14.32, 15.24]" in (root / "camera.yaml").read_text()


def test_a_fixed_cameras_rim_and_court_are_marked_by_keyboard(root, page, monkeypatch):
    def mark(button, *keys):
        page.get_by_role("button", name="Camera").press("Enter")
        page.get_by_role("button", name=button).press("Enter")
        press(page, *keys)
        expect(page.locator("#camera")).to_be_hidden()

    def point(corners_on, *moves):
        """From the corner before, along the plan, and from the point before, in the picture."""
        along = ["ArrowRight" if corners_on > 0 else "ArrowLeft"] * abs(corners_on)
        return [*along, "Enter", *(f"Shift+Arrow{move}" for move in moves), "Enter"]

    with reviewing(root, page, monkeypatch):
        mark("Mark the rim", "Shift+ArrowUp", "ArrowRight", "Enter")
        left = *point(0, "Up"), *point(5, "Down")
        mark("Mark the court", *left, *point(-6, "Right"), *point(-5, "Up"))
    assert read_yaml(root / "camera.yaml") == {
        "rim": [0.502, 0.45],
        "points": [
            [0.5, 0.45, 0, 0],
            [0.5, 0.5, 5.79, 10.06],
            [0.55, 0.5, 28.65, 15.24],
            [0.55, 0.45, 22.86, 5.18],
        ],
    }


def test_edits_that_a_spreadsheets_older_copy_took_back_can_be_put_back(root, page, monkeypatch):
    result, lost, path = page.locator("#result"), page.locator("#lost"), root / "corrections.csv"
    with reviewing(root, page, monkeypatch):
        press(page, "n", "m")
        expect(result).to_contain_text("White 3")
        opened = path.read_bytes()
        press(page, "ArrowRight", "i", "m", "3")
        expect(result).to_contain_text("not known 5")
        path.write_bytes(opened)
        expect(lost).to_contain_text("without 3 edits")
        expect(result).to_have_text("White 3Red 0Team not known 2")
        page.get_by_role("button", name="Put back").press("Enter")
        expect(result).to_contain_text("not known 5")
        expect(lost).to_be_hidden()


@pytest.mark.parametrize("seconds_cut_out", [0, 60])
def test_the_points_of_highlights_are_not_shown_as_the_result(tmp_path, page, seconds_cut_out):
    scoreboard = board(30, {0: (0, 0), 6: (2, 0), 20: (9, 8)})
    scoreboard.clock[20 * FPS :] -= seconds_cut_out
    write_run(tmp_path, {"q1": [seen(3, "layup", MADE, 0)]}, scoreboards={"q1": scoreboard})
    page.goto((tmp_path / "results/report/videos/q1.html").as_uri())
    expect(page.locator("#result")).to_contain_text("White 2" if seconds_cut_out else "White 9")
    expect(page.locator("#result small")).to_have_count(1 if seconds_cut_out else 0)
