"""The shipped weights, on simulated games that they have not met."""

import json
import re
from dataclasses import replace
from itertools import pairwise

import h5py
import numpy as np
import pytest
from simulated_caches import clips, write_video

from courtside.basketball.actions import Action
from courtside.basketball.events import Play
from courtside.cache.labels import NONE
from courtside.cache.records import Breaks
from courtside.cache.store import Cache, write_cache
from courtside.captioning.checkpoint import Checkpoint
from courtside.corpus.captions import Captions, write_captions
from courtside.corpus.english import read_facts
from courtside.errors import CourtsideError
from courtside.narration import reading
from courtside.narration.predict import describe_events
from courtside.narration.scenes import VideoScenes
from courtside.settings.models import CaptionSettings
from courtside.stages.predict import caption_video
from courtside.weights.catalog import SHIPPED_NARRATOR


@pytest.fixture(scope="module")
def scenes():
    return clips(60)


def narrated(folder, **settings):
    return caption_video(folder, SHIPPED_NARRATOR, CaptionSettings(**settings))


@pytest.fixture(scope="module")
def game(scenes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    return folder, write_video(folder, scenes).events, narrated(folder).events


def middle(event):
    return (event.start + event.end) / 2


def matched(plays, truth):
    return [
        (event, true)
        for event in plays
        for true in truth
        if abs(middle(event) - middle(true)) <= 0.6 and event.action.family == true.action.family
    ]


def test_the_weights_fit_in_15_megabytes():
    assert sum(file.stat().st_size for file in SHIPPED_NARRATOR.iterdir()) < 15e6


def test_it_finds_most_of_what_happens_and_how_shots_end(game):
    _, truth, plays = game
    pairs = matched(plays, truth)
    assert 2 * len(pairs) / (len(plays) + len(truth)) > 0.7
    outcomes = [(event.outcome, true.outcome) for event, true in pairs]
    right = [guess == true for guess, true in outcomes if guess and true]
    assert len(right) > 15
    assert np.mean(right) > 0.85


def test_a_shots_track_and_team_are_the_shooters(game, scenes):
    _, truth, plays = game
    holder = np.concatenate([clip.holder for clip in scenes])
    track, team = (
        np.concatenate([getattr(c.scene.entities, n) for c in scenes]) for n in ("track", "team")
    )
    right = []
    for event, true in matched(plays, truth):
        sample = round(true.start * 10) + 2
        if (
            event.action.family == "shot"
            and holder[sample] != NONE
            and event.track is not None
            and event.team
        ):
            place = sample, holder[sample]
            right.append(
                (event.track, event.team) == (track[place], ["white", "blue"][team[place]])
            )
    assert len(right) > 10
    assert np.mean(right) > 0.75


def test_events_follow_one_another_and_their_fields_agree_with_their_sentences(game):
    folder, _, plays = game
    assert all(a.start < a.end <= b.start + 0.002 for a, b in pairwise(plays))
    for event in plays:
        assert read_facts(event.sentence) == (event.action, event.outcome)
        assert (f"in {event.team} " in event.sentence) == (event.team is not None)
        assert 0 < event.score <= 1
    write_captions(folder / "captions.json", Captions("game", 0, "geometry", plays))
    keys = json.loads((folder / "captions.json").read_text())["events"][0].keys()
    facts = {"action", "outcome", "team"}
    probabilities = {f"{fact}_probability" for fact in facts}
    facts |= {"number", "player", "points", "position", "period", "clock", "source"}
    assert keys == {"timestamp", "sentence", "score", "track", *facts, *probabilities}


def test_the_ball_stays_in_one_team_until_a_shot_a_rebound_or_a_steal(game, scenes):
    cuts = np.cumsum([len(clip.scene) for clip in scenes]) / 10
    pairs = [p for p in pairwise(game[2]) if not np.ptp(cuts.searchsorted(list(map(middle, p))))]
    kept = [
        first.team == second.team
        for first, second in pairs
        if first.action == "pass"
        and second.action not in ("rebound", "steal")
        and second.start < first.end + 1
    ]
    assert len(kept) > 10
    assert all(kept)
    assert all(a.team == b.team for a, b in pairs if "offensive" in b.sentence)


def test_a_team_can_be_named_even_with_a_word_for_an_action(scenes, tmp_path):
    write_video(folder := tmp_path, scenes[:8])
    plain = narrated(folder).events
    assert "white" in {play.team for play in plain}
    for event, before in zip(
        narrated(folder, teams={"Dunk <City>": "white"}).events, plain, strict=True
    ):
        assert event.team == {"white": "Dunk <City>"}.get(before.team, before.team)
        assert event.sentence == before.sentence.replace("in white", "(Dunk <City>)")
        assert event.action == before.action


def test_kits_that_match_no_named_team_get_a_warning(scenes, tmp_path):
    write_video(tmp_path, scenes[:1])
    [warning] = narrated(tmp_path, teams={"Suns": "orange"}).warnings
    assert "The kits look white and blue" in warning


def test_windows_lose_and_double_nothing(scenes, tmp_path, monkeypatch):
    write_video(tmp_path, scenes[:7], cuts=False)
    monkeypatch.setattr(reading, "WINDOW_SAMPLES", 10_000)
    whole = narrated(tmp_path).events
    monkeypatch.setattr(reading, "WINDOW_SAMPLES", 97)
    parted = narrated(tmp_path).events
    assert len(whole) > 10
    assert [event.sentence for event in parted] == [event.sentence for event in whole]
    assert list(map(middle, parted)) == pytest.approx(list(map(middle, whole)), abs=0.02)


def test_a_higher_rate_gives_the_same_events_and_a_lower_one_is_refused(scenes, tmp_path):
    write_video(tmp_path / "10", scenes[:3])
    write_video(tmp_path / "30", scenes[:3], repeat=3)
    assert narrated(tmp_path / "30").events == narrated(tmp_path / "10").events != []
    write_video(tmp_path / "5", scenes[:1])
    with h5py.File(tmp_path / "5/frames.h5", "r+") as file:
        file.attrs["fps"] = 5
    with pytest.raises(CourtsideError, match="needs fps: 10 or more"):
        narrated(tmp_path / "5")


def changed(clip, **columns):
    entities = clip.scene.entities
    columns = {
        name: np.broadcast_to(v, getattr(entities, name).shape) for name, v in columns.items()
    }
    return clip._replace(scene=replace(clip.scene, entities=replace(entities, **columns)))


@pytest.mark.parametrize(
    ("columns", "warning", "silent"),
    [
        ({"role": 0, "track": NONE, "holder": NONE}, "No players", True),
        ({"boxes": [0.2, 0.05, 0.7, 1]}, "No players are seen in a wide view", True),
        (
            {"ball_seen": False, "ball_filled": False, "holder": NONE},
            "ball is seen in only 0%",
            True,
        ),
        ({"rim_seen": False}, "No hoop is seen for sure", True),
        ({"rim_seen": np.arange(100) < 10}, "No hoop is seen for sure", True),
    ],
    ids=["nobody", "close-up", "no ball", "no rim", "a glimpse of it"],
)
def test_what_is_not_seen_gets_a_warning(scenes, tmp_path, caplog, columns, warning, silent):
    write_video(tmp_path, [changed(clip, **columns) for clip in scenes[:2]])
    captions = narrated(tmp_path)
    assert (not captions.events) == silent
    assert [warning in text for text in captions.warnings] == [True]
    assert warning in caplog.text


@pytest.mark.parametrize(("samples", "warnings"), [(50, []), (120, ["skipped: 12 s"])])
def test_long_breaks_get_a_warning(scenes, tmp_path, samples, warnings):
    write_video(tmp_path, scenes[:3])
    index = Cache(tmp_path / "frames.h5")
    with write_cache(tmp_path / "breaks.h5", index.header, index.time) as cache:
        cache.extend(Breaks(np.arange(len(index.time)) < samples))
    assert re.findall(r"skipped: \d+ s", " ".join(narrated(tmp_path).warnings)) == warnings


def test_a_hoop_that_is_seldom_in_view_gets_plays_and_a_warning(scenes, tmp_path):
    in_view = np.arange(100) < 20, False
    write_video(tmp_path, [changed(scenes[n], rim_seen=seen) for n, seen in enumerate(in_view)])
    captions = narrated(tmp_path)
    assert captions.events
    assert any("rim is seen in only 10%" in warning for warning in captions.warnings)


@pytest.mark.parametrize("samples", [1, 2, 5])
def test_a_video_of_a_few_samples_is_no_error(scenes, tmp_path, samples):
    write_video(tmp_path, [scenes[0]._replace(scene=scenes[0].scene[:samples])])
    assert all(0 <= e.start < e.end <= samples / 10 for e in narrated(tmp_path, threshold=0).events)


def test_annotated_times_get_the_action_that_happens_there(game):
    folder, truth, _ = game
    blank = [Play(event.start, event.end, "", action=Action.STEAL) for event in truth]
    plays = describe_events(
        Checkpoint.load(SHIPPED_NARRATOR), VideoScenes(folder), blank, CaptionSettings()
    )
    assert [event.start for event in plays] == [event.start for event in truth]
    families = [[play.action.family for play in side] for side in (plays, truth)]
    assert np.equal(*families).mean() > 0.85
