"""The shipped weights, on simulated games that they have not met."""

import json
from dataclasses import replace
from itertools import pairwise

import h5py
import numpy as np
import pytest
from simulated_caches import clips, write_video

from courtside.cache.labels import NONE
from courtside.corpus.actions import read_facts
from courtside.corpus.captions import read_captions
from courtside.corpus.events import Event
from courtside.errors import CourtsideError
from courtside.settings.models import CaptionSettings
from courtside.stages.caption import caption
from courtside.training.checkpoint import Checkpoint
from courtside.training.geometry import reading
from courtside.training.geometry.narration import describe_events
from courtside.training.geometry.scenes import VideoScenes
from courtside.weights.catalog import SHIPPED_NARRATOR


@pytest.fixture(scope="module")
def shots():
    return clips(40)


def told(folder, **settings):
    caption(folder, SHIPPED_NARRATOR, folder / "captions.json", CaptionSettings(**settings))
    return read_captions(folder / "captions.json")


@pytest.fixture(scope="module")
def game(shots, tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    return folder, write_video(folder, shots).events, told(folder).events


def middle(event):
    return (event.start + event.end) / 2


def matched(said, truth):
    return [
        (event, true)
        for event in said
        for true in truth
        if abs(middle(event) - middle(true)) <= 0.6
        and event.action.family == read_facts(true.sentence).action.family
    ]


def test_the_weights_fit_in_15_megabytes():
    assert sum(file.stat().st_size for file in SHIPPED_NARRATOR.iterdir()) < 15e6


def test_it_tells_most_of_what_happens_and_how_shots_end(game):
    _, truth, said = game
    pairs = matched(said, truth)
    assert 2 * len(pairs) / (len(said) + len(truth)) > 0.7
    outcomes = [(event.outcome, read_facts(true.sentence).outcome) for event, true in pairs]
    right = [own == true for own, true in outcomes if own and true]
    assert len(right) > 15
    assert np.mean(right) > 0.85


def test_a_shots_track_and_team_are_the_shooters(game, shots):
    _, truth, said = game
    holder = np.concatenate([clip.holder for clip in shots])
    track, team = (
        np.concatenate([getattr(c.scene.entities, n) for c in shots]) for n in ("track", "team")
    )
    right = []
    for event, true in matched(said, truth):
        sample = round(true.start * 10) + 2
        if (
            event.action.family == "shot"
            and holder[sample] != NONE
            and event.track is not None
            and event.team
        ):
            own = sample, holder[sample]
            right.append((event.track, event.team) == (track[own], ["white", "blue"][team[own]]))
    assert len(right) > 10
    assert np.mean(right) > 0.75


def test_events_follow_one_another_and_their_fields_agree_with_their_sentences(game):
    folder, _, said = game
    assert all(a.start < a.end <= b.start + 0.002 for a, b in pairwise(said))
    for event in said:
        assert read_facts(event.sentence) == (event.action, event.outcome)
        assert (f"in {event.team} " in event.sentence) == (event.team is not None)
        assert 0 < event.score <= 1
    keys = json.loads((folder / "captions.json").read_text())["events"][0].keys()
    assert keys == {"timestamp", "sentence", "score", "action", "outcome", "team", "track"}


def test_the_ball_stays_in_one_team_until_a_shot_a_rebound_or_a_steal(shots, tmp_path):
    pairs = []
    for number, clip in enumerate(shots[:20]):
        write_video(tmp_path / str(number), [clip])
        pairs += pairwise(told(tmp_path / str(number)).events)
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


def test_a_team_can_be_named_even_with_a_word_for_an_action(game):
    folder, _, plain = game
    for event, before in zip(
        told(folder, teams={"Dunk <City>": "white"}).events, plain, strict=True
    ):
        assert event.team == {"white": "Dunk <City>"}.get(before.team, before.team)
        assert event.sentence == before.sentence.replace("in white", "(Dunk <City>)")
        assert event.action == before.action
    assert "Dunk &lt;City&gt;" in (folder / "captions.vtt").read_text()
    [warning] = told(folder, teams={"Suns": "orange"}).warnings
    assert "The kits look white and blue" in warning


@pytest.mark.parametrize("window", [37, 100])
def test_windows_lose_and_double_nothing(shots, tmp_path, monkeypatch, window):
    write_video(tmp_path, shots[:6], cuts=False)
    monkeypatch.setattr(reading, "WINDOW", 10_000)
    whole = told(tmp_path).events
    monkeypatch.setattr(reading, "WINDOW", window)
    parted = told(tmp_path).events
    assert len(whole) > 10
    assert [event.sentence for event in parted] == [event.sentence for event in whole]
    assert list(map(middle, parted)) == pytest.approx(list(map(middle, whole)), abs=0.02)


def test_a_higher_rate_gives_the_same_events_and_a_lower_one_is_refused(shots, tmp_path):
    write_video(tmp_path / "10", shots[:3])
    write_video(tmp_path / "30", shots[:3], repeat=3)
    assert told(tmp_path / "30").events == told(tmp_path / "10").events != []
    write_video(tmp_path / "5", shots[:1])
    with h5py.File(tmp_path / "5/frames.h5", "r+") as file:
        file.attrs["fps"] = 5
    with pytest.raises(CourtsideError, match="needs fps: 10 or more"):
        told(tmp_path / "5")


def changed(clip, **columns):
    found = clip.scene.entities
    columns = {name: np.broadcast_to(v, getattr(found, name).shape) for name, v in columns.items()}
    return clip._replace(scene=replace(clip.scene, entities=replace(found, **columns)))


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
        ({"rim_seen": False}, "rim is seen in only 0%", False),
    ],
    ids=["nobody", "close-up", "no ball", "no rim"],
)
def test_what_is_not_seen_gets_a_warning(shots, tmp_path, caplog, columns, warning, silent):
    write_video(tmp_path, [changed(clip, **columns) for clip in shots[:4]])
    captions = told(tmp_path)
    assert (not captions.events) == silent
    assert [warning in own for own in captions.warnings] == [True]
    assert warning in caplog.text


@pytest.mark.parametrize("samples", [1, 2, 5])
def test_a_video_of_a_few_samples_is_no_error(shots, tmp_path, samples):
    write_video(tmp_path, [shots[0]._replace(scene=shots[0].scene[:samples])])
    assert all(0 <= e.start < e.end <= samples / 10 for e in told(tmp_path, threshold=0).events)


def test_annotated_times_get_the_action_that_happens_there(game):
    folder, truth, _ = game
    blank = [Event(event.start, event.end, "") for event in truth]
    said = describe_events(
        Checkpoint.load(SHIPPED_NARRATOR), VideoScenes(folder), blank, CaptionSettings()
    )
    assert [event.start for event in said] == [event.start for event in truth]
    families = [[read_facts(e.sentence).action.family for e in own] for own in (said, truth)]
    assert np.equal(*families).mean() > 0.8
