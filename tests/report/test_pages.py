"""The report in a real browser, opened from disk and without a network."""

import csv
import shlex
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from toy_report import AWKWARD, NAMES, TEAM, write_report
from typer.testing import CliRunner

from courtside.cli import app

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="neither chromium nor Chrome is installed")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Moved away from its run, as when it is shared."""
    made = write_report(tmp_path_factory.mktemp("results"))
    return made.parent.rename(tmp_path_factory.mktemp("shared") / "our report #1") / "index.html"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_context(offline=True)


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
        ({"search": "JOSÉ  phone"}, [3]),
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


def test_a_play_opens_its_video_there_and_sentences_and_the_timeline_seek(page):
    page.get_by_text("A player lays it in.").click()
    video = "document.querySelector('video')"
    page.wait_for_function(f"{video}?.readyState >= 2 && {video}.currentTime == 2")
    assert page.evaluate(f"[{video}.duration, {video}.videoWidth]") == [6, 128]
    cues = page.evaluate(
        f"[...{video}.textTracks[0].cues].map((c) => c.getCueAsHTML().textContent)"
    )
    assert [cue.split() for cue in cues[1:]] == [
        ["A", "player", "lays", "it", "in."],
        AWKWARD.split(),
    ]
    expect(page.locator("#plays .now")).to_contain_text("lays it in")

    page.evaluate(f"{video}.playbackRate = {video}.defaultPlaybackRate = 0")
    for place, time in {"#plays li:last-child button": 4, ".lane.annotated button": 2.5}.items():
        page.locator(place).click()
        page.wait_for_function(f"{video}.currentTime == {time} && !{video}.seeking")
    page.get_by_label("Show what the model saw").check()
    page.wait_for_function(f"{video}.currentSrc.endsWith('overlay.mp4') && {video}.readyState >= 2")
    assert page.evaluate(f"{video}.currentTime") == 2.5


def test_no_page_is_wider_than_a_phone(page, index):
    page.set_viewport_size({"width": 360, "height": 740})
    for name in ("index.html", "videos/first.html", "model.html"):
        page.goto((index.parent / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name


def test_of_many_videos_only_some_are_drawn_and_all_are_searched(page, tmp_path):
    page.goto(write_report(tmp_path, more=70).as_uri())
    expect(page.locator("#plays h2")).to_have_text("704 plays")
    assert page.locator("li").count() == 120
    page.get_by_text("Show more plays").click()
    assert page.locator("#plays li").count() == 120
    page.get_by_role("searchbox").fill("game_69 passes")
    expect(page.locator("#plays li")).to_have_count(5)
