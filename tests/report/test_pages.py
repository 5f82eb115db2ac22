"""The report in a real browser, opened from disk and without a network."""

import csv
import shlex
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from browsing import chromium, expect, needs_chromium
from toy_games import LEFT_CORNER, MADE, MISSED, PAINT, seen, write_run
from toy_report import AWKWARD, NAMES, TEAM, write_report
from typer.testing import CliRunner

from courtside.cli import app

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Moved away from its run, as when it is shared."""
    made = write_report(tmp_path_factory.mktemp("results"))
    return made.parent.rename(tmp_path_factory.mktemp("shared") / "our report #1") / "index.html"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched.new_context(offline=True)


@pytest.fixture
def page(browser, index):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
    page.goto(index.as_uri())
    yield page
    page.close()
    assert not faults


def test_the_index_lists_every_video_with_its_status_and_text_stays_text(page):
    assert page.title() == "Our <season>"
    expect(page.locator("#videos h2")).to_have_text("3 videos, 1 skipped")
    expect(page.locator("#videos li").first).to_contain_text("skippedit is not a video")
    assert page.locator("#videos strong").all_text_contents()[1:] == list(NAMES.values())
    assert page.locator("#plays .sentence").nth(2).text_content() == AWKWARD + NAMES["first"]
    page.wait_for_function("[...document.images].every((image) => image.naturalWidth)")


@pytest.mark.parametrize(
    ("chosen", "starts"),
    [
        ({"action": "shot"}, [2, 3]),
        ({"action": "layup"}, [2]),
        ({"team": TEAM}, [2]),
        ({"outcome": "missed"}, [3]),
        ({"search": "misses shots"}, [3]),
        ({"search": "JOSÉ  phone"}, [3]),
        ({"search": "jose"}, [3]),
        ({"search": "--> player", "team": "red"}, []),
    ],
)
def test_a_search_and_its_export_command_find_the_same_plays(page, index, tmp_path, chosen, starts):
    for name, value in chosen.items():
        field = page.locator(f"[name={name}]")
        field.fill(value) if name == "search" else field.select_option(value)
    page.reload()
    assert page.locator("#plays time").all_text_contents() == [f"0:0{start}" for start in starts]
    options = shlex.split(page.locator("#command").text_content())[5:]
    table = tmp_path / "plays.csv"
    run = CliRunner().invoke(app, ["export", str(index.parent), "-o", str(table), *options])
    if starts:
        with table.open(encoding="utf-8-sig") as file:
            assert [float(row["start"]) for row in csv.DictReader(file)] == starts
    else:
        assert "No play matches" in str(run.exception)


VIDEO = "document.querySelector('video')"
SUBTITLES = f"[...{VIDEO}.textTracks[0].activeCues].map((c) => c.getCueAsHTML().textContent)"


def wait_at(page, time):
    page.wait_for_function(f"Math.abs({VIDEO}.currentTime - {time}) < 0.05 && !{VIDEO}.seeking")


def hold_still(page):
    page.evaluate(f"{VIDEO}.playbackRate = {VIDEO}.defaultPlaybackRate = 0")


def test_a_play_opens_playing_and_each_seek_shows_its_own_subtitle(page):
    page.get_by_text("A player lays it in.").click()
    page.wait_for_function(f"{VIDEO}?.currentTime > 2.1 && !{VIDEO}.paused")
    assert page.evaluate(f"[{VIDEO}.duration, {VIDEO}.videoWidth]") == [6, 128]
    hold_still(page)
    page.locator("#plays button").last.click()
    wait_at(page, 4)
    expect(page.locator("#plays .now")).to_contain_text("SUM(A1)")
    assert [cue.split() for cue in page.evaluate(SUBTITLES)] == [AWKWARD.split()]
    assert page.url.endswith("#t=4")
    width = page.locator("#timeline").bounding_box()["width"]
    page.locator("#timeline").click(position={"x": width / 2, "y": 35})
    wait_at(page, 2.5)


def test_the_overlay_is_drawn_over_the_same_video_with_a_key(page, index):
    page.goto((index.parent / "videos/first.html").as_uri())
    page.evaluate(f"{VIDEO}.playbackRate = 0.5")
    page.get_by_label("Show what the model saw").check()
    expect(page.locator("#key")).to_contain_text("Lighter kit")
    inked = """(side) => {
        const canvas = document.querySelector('#picture canvas'), half = canvas.width / 2;
        const { data } = canvas.getContext('2d').getImageData(side * half, 0, half, canvas.height);
        return data.some(Boolean);
    }"""
    page.wait_for_function(inked, arg=0)
    assert not page.evaluate(inked, 1)
    assert page.evaluate(f"{VIDEO}.playbackRate") == 0.5


def test_seeks_work_from_a_server_without_ranges(browser, index):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=index.parent)
    ) as server:
        Thread(target=server.serve_forever).start()
        try:
            page = browser.browser.new_page()
            page.goto(f"http://127.0.0.1:{server.server_port}/videos/first.html")
            hold_still(page)
            page.locator("#plays button").last.click()
            wait_at(page, 4)
            page.close()
        finally:
            server.shutdown()


def test_a_missing_video_is_said_to_be(browser, index, tmp_path):
    copy = shutil.copytree(index.parent, tmp_path / "copy", ignore=shutil.ignore_patterns("*.mp4"))
    (page := browser.new_page()).goto((copy / "videos/first.html").as_uri())
    expect(page.get_by_role("alert")).to_contain_text("cannot be played")
    page.close()


def test_the_index_follows_its_address(page):
    for state, count in {
        "team=red": 1,
        "team=Nobody": 0,
        "search=shots": 2,
        "search=made": 1,
    }.items():
        page.evaluate(f"location.hash = '{state}'")
        expect(page.locator("#plays li")).to_have_count(count)


def test_a_games_figures_and_marks_play_their_clips_and_it_prints_on_one_sheet(page, tmp_path):
    shots = [
        seen(2, "jump_shot", MADE, 0, "23", LEFT_CORNER),
        seen(9, "layup", MISSED, 1, "7", PAINT),
    ]
    write_run(tmp_path, {"q1": shots, "q2": [seen(4, "layup", MADE, 0, "23", PAINT)]}, 12)
    page.goto((tmp_path / "results/report/index.html").as_uri())
    page.get_by_role("link", name="White 5").click()
    page.get_by_role("link", name="Box score", exact=True).click()
    page.get_by_role("button", name="#23, points: 5").press("Enter")
    expect(page.locator("#reel")).to_contain_text("1 of 2")
    page.evaluate(f"{VIDEO}.playbackRate = 4")
    page.wait_for_function(f"{VIDEO}.src.endsWith('q2.mp4') && {VIDEO}.currentTime > 2")
    page.get_by_role("link", name="#23").click()
    expect(page.locator("#players .plays button")).to_have_count(2)
    court, corner = (
        page.locator(f"#players {part}").first.bounding_box() for part in (".court", ".mark")
    )
    assert corner["x"] - court["x"] < court["width"] / 10
    hold_still(page)
    page.locator("#players .mark").first.press("Enter")
    wait_at(page, 0.5)
    assert page.pdf().count(b"/Type /Page\n") == 1


def test_a_long_list_scrolls_to_the_play_and_the_timeline_zooms(page, tmp_path):
    write_run(tmp_path, {"q1": [seen(n / 10, "pass") for n in range(250)]})
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((tmp_path / "results/report/videos/q1.html").as_uri() + "#t=20")
    expect(page.locator("#plays .now")).to_be_in_viewport()
    assert (
        page.locator("#plays .now").bounding_box()["y"]
        > page.locator("video").bounding_box()["height"]
    )
    page.get_by_label("Zoom into").click()
    expect(page.get_by_label("Zoom out")).to_be_enabled()


def test_no_page_is_wider_than_a_phone(page, index):
    page.set_viewport_size({"width": 360, "height": 740})
    for name in ("index.html", "videos/first.html", "videos/second.html#view=box", "model.html"):
        page.goto(f"{index.parent.as_uri()}/{name}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name


def test_of_many_videos_only_some_are_drawn_and_all_are_searched(page, tmp_path):
    page.goto(write_report(tmp_path, more=70).as_uri())
    expect(page.locator("#plays h2")).to_have_text("704 plays")
    assert page.locator(".columns li").count() == 120
    page.get_by_text("Show more plays").click()
    page.locator("#plays a").last.click()
    page.go_back()
    expect(page.locator("#plays li")).to_have_count(120)
    page.get_by_role("searchbox").fill("game_69 passes")
    expect(page.locator("#plays li")).to_have_count(5)
