"""Score the default settings on all labelled footage, and print the README's figures.

    python benchmarks/accuracy.py [--cores N] [--output build/accuracy] [SETTING ...]

COURTSIDE_TEST_DATA names the folder that holds data/ and tools/score-plays. Run it again to
resume: only what has changed is redone. The tables are kept in accuracy.md, and every count in
accuracy.json. Settings, such as 'segment={people_size: 608}', apply to the narrated clips.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from calibration import ONLY_SHOTS_LABELLED, SURE, UNSEEN_SETS, Folds
from scoreboards import score_readings, score_stretch, shots_not_live

from courtside import __version__, open_features
from courtside.corpus.captions import Captions, write_captions
from courtside.corpus.videos import ENDINGS, find_videos
from courtside.files import atomic, read_json, sha256, write_json
from courtside.perception.geometry import distance
from courtside.settings.loading import load_settings
from courtside.stages.identity import identity
from courtside.stages.table import stages_for
from courtside.video.fingerprint import fingerprint
from courtside.weights.catalog import SHIPPED_NARRATOR

Json = dict[str, Any]

COURTSIDE = (sys.executable, "-m", "courtside")
FOOTAGE = {"plays": "Broadcasts", "broadcasts": "Broadcasts", "amateur": "Amateur video"}
OTHER_SPORTS, HELD_OUT_HOOPS = "other", "hoops/fan_park"
LARGE_VENUE = "arched_gym"
"""It has half of the amateur shots, and would hide how the other venues do."""
NEW_GAME, SAME_GAME, SAME_CLIP = EXPOSURES = (
    "games that it never saw",
    "new clips of a game that it trained on",
    "clips that it trained on",
)
SQUARE_ASPECTS = {"sequences": 16 / 9}
"""The true shape of pictures that were squeezed to squares, where it is known."""
STRETCH = "quarter"
RIGHT = "{right} of {said} said, in {labelled}"


def output_of(*command: str | Path) -> Json:
    return json.loads(subprocess.check_output(command))


def make(videos: Path, folder: Path, cores: str, *arguments: str) -> None:
    command = [*COURTSIDE, "run", str(videos), "-o", str(folder), *arguments, "--cores", cores]
    subprocess.run(command, stdout=sys.stderr, check=True)


def captions_files(folder: Path, videos: Iterable[str]) -> list[Path]:
    """The scorer would take a missing file for a clip in which the narrator saw no play."""
    paths = [folder / "results/captions" / f"{video}.json" for video in videos]
    if missing := [path for path in paths if not path.exists()]:
        sys.exit(f"{missing[0]} was not made. See {folder / 'results/videos.tsv'} for the cause.")
    return paths


def trained_clips(data: Path, names: Iterable[str]) -> set[str]:
    training = read_json(SHIPPED_NARRATOR / "settings.json")["training"]
    fingerprints = {*training["fingerprints"], *training["validation_fingerprints"]}
    return {
        path.stem
        for name in names
        for path in find_videos(data / name / "videos").values()
        if fingerprint(path) in fingerprints
    }


def group_clips(
    labels: Mapping[str, Json], trained: Collection[str]
) -> dict[tuple[str, str, str], Json]:
    """Each set's labels by (exposure, set, venue), with the clips furthest from training first."""
    games = {clips[video]["game"] for clips in labels.values() for video in clips.keys() & trained}
    groups: dict[tuple[str, str, str], Json] = {}
    for name, clips in labels.items():
        for video, clip in clips.items():
            exposure = SAME_GAME if clip["game"] in games else NEW_GAME
            venue = LARGE_VENUE if clip["game"] == LARGE_VENUE else ""
            key = SAME_CLIP if video in trained else exposure, name, venue
            groups.setdefault(key, {})[video] = clip
    return dict(sorted(groups.items(), key=lambda group: EXPOSURES.index(group[0][0])))


def score_plays(tool: Path, clips: Json, folder: Path) -> Json:
    captions = captions_files(folder, clips)[0].parent
    with tempfile.TemporaryDirectory() as scratch:
        write_json(labels := Path(scratch, "labels.json"), clips)
        return {"clips": len(clips)} | output_of(sys.executable, tool, labels, captions, "--json")


def narrate_by_folds(root: Path, output: Path) -> Json:
    """Write captions under folds/, each game's with probabilities fitted on the others."""
    folds = Folds(root, output)
    narrated = list(folds.narrate())
    for clip, plays in narrated:
        path = output / "folds" / clip.set / "results/captions" / f"{clip.video}.json"
        write_captions(path, Captions(clip.video, clip.label["duration"], "geometry", plays))
    without_teams = [plays for clip, plays in narrated if not clip.label["kits"]]
    return {
        "sure_facts": folds.sure_facts(narrated),
        "without_teams": {
            "clips": len(without_teams),
            "given_one": sum(any(play.team for play in plays) for plays in without_teams),
        },
        "rims": score_rims([(clip.label, clip.folder) for clip in folds.clips]),
    }


def score_rims(clips: Iterable[tuple[Json, Path]]) -> Json:
    """A rim is found if it is within its own width of most of the clip's labelled points."""
    found = []
    for label, folder in clips:
        video, hits = open_features(folder), []
        for point in (point for point in label.get("points_seen", ()) if point["rim"]):
            ring = video.between(point["time"] - 0.1, point["time"] + 1).hoops.hoop_ring[0, 0]
            aspect = video.header.aspect
            hits.append(distance(ring[:2], point["rim"], aspect) < ring[2] * aspect)
        found += [2 * sum(hits) > len(hits)] if hits and label["rim_visible"] else []
    return {"clips": len(found), "found": int(sum(found))}


def score_narrator(root: Path, output: Path) -> Json:
    data, tool = root / "data", root / "tools/score-plays"
    names = [name for name in FOOTAGE if (data / name).is_dir()]
    labels = {name: read_json(data / name / "annotations.json") for name in names}
    groups = group_clips(labels, trained_clips(data, names))
    other = [path.stem for path in data.glob(f"{OTHER_SPORTS}/*") if path.suffix in ENDINGS]
    other_captions = map(read_json, captions_files(output / OTHER_SPORTS, other))
    folders = {name: output / ("folds" if name in UNSEEN_SETS else "") / name for name in names}
    return narrate_by_folds(root, output) | {
        "groups": [
            {"exposure": exposure, "set": name, "venue": venue}
            | score_plays(tool, clips, folders[name])
            for (exposure, name, venue), clips in groups.items()
        ],
        "sets": {name: score_plays(tool, clips, folders[name]) for name, clips in labels.items()},
        "other_sports": {
            "clips": len(other),
            "plays": sum(len(captions["events"]) for captions in other_captions),
        },
    }


def score_detector(labels: Path, kept: Path) -> Json:
    """The scores are `kept` until labels, weights, defaults or a stage's version change."""
    aspect = str(SQUARE_ASPECTS.get(labels.parent.name, 1))
    defaults = load_settings({})
    stages = [identity(s.name, **s.arguments(defaults)) for s in stages_for(["entities"])]
    inputs = [sha256(labels), aspect, __version__, *stages]
    if not kept.exists() or read_json(kept)["inputs"] != inputs:
        scores = output_of(*COURTSIDE, "check-detector", labels, "--square-aspect", aspect)
        write_json(kept, {"inputs": inputs, "scores": scores})
    return read_json(kept)["scores"]


def markdown_table(rows: Sequence[Mapping[str, object]]) -> str:
    lines = [rows[0].keys(), ["---" for _ in rows[0]], *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def narrator_row(group: Json, venues: Collection[str]) -> dict[str, object]:
    def right(fact: str) -> str:
        return RIGHT.format(**group[fact])

    name = group["set"]
    footage = f"{FOOTAGE[name]} (`{name}`)"
    if name in venues:
        footage += ", its one large venue" if group["venue"] else ", without its large venue"
    return {
        "Footage": footage,
        "To the narrator": group["exposure"].capitalize(),
        "Clips": group["clips"],
        "Action F1": "not labelled" if name in ONLY_SHOTS_LABELLED else f"{group['F1']:.2f}",
        "Shot F1": f"{group['shot']['F1']:.2f}",
        "Shots found": "{right} of {labelled}".format(**group["shot"]),
        "Made or missed is right": right("outcome"),
        "Team is right": right("team"),
        "Number is right": right("number"),
        "Points are right": right("points"),
        "False baskets": group["false_baskets"],
    }


def describe_narrator(scores: Json) -> list[str]:
    venues = {group["set"] for group in scores["groups"] if group["venue"]}
    sure = ["{} {right} of {said}".format(fact, **n) for fact, n in scores["sure_facts"].items()]
    whole = [
        f"`{name}` {counts['F1']:.3f}"
        for name, counts in scores["sets"].items()
        if name not in ONLY_SHOTS_LABELLED
    ]
    return [
        markdown_table([narrator_row(group, venues) for group in scores["groups"]]),
        "A play is found if a labelled one of its action has its middle within 0.6 s. Made or "
        "missed, and the team, are counted over the found shots for which both the narrator and "
        "the label state them. A false basket is a shot called made that was missed or never "
        "taken. The clips are model-labelled.",
        f"Of the facts with a probability of {SURE} or more, these are right: {', '.join(sure)}.",
        "Of {clips} clips without teams, {given_one} get one.".format(**scores["without_teams"]),
        "The rim in play is found in {found} of the {clips} clips in which it is labelled.".format(
            **scores["rims"]
        ),
        "Other sports: the {clips} clips should give no play, and give {plays}.".format(
            **scores["other_sports"]
        ),
        f"Action F1 of whole sets, with whatever the narrator trained on: {', '.join(whole)}.",
    ]


def detector_row(name: str, scores: Json) -> dict[str, object]:
    def shown(key: str, form: str) -> str:
        return "not labelled" if scores[key] is None else format(scores[key], form)

    trained = scores["parts_trained_on_these_groups"]
    return {
        "Labelled boxes": f"`{name}`",
        "To the detector": "Pictures that it " + ("trained on" if trained else "never saw"),
        "Pictures": scores["pictures"],
        "COCO mAP": shown("coco_map", ".2f"),
        "Player F1": shown("player_f1", ".2f"),
        "Ball found": shown("ball_found", ".0%"),
        "Rim found": shown("rim_found", ".0%"),
    }


def score_games(data: Path, output: Path, cores: str) -> Json:
    sets = [name for name in FOOTAGE if (data / name).is_dir()]
    labels = {name: read_json(data / name / "annotations.json") for name in sets}
    scores: Json = {
        "readings": {
            name: score_readings(labels[name], output / name / "results") for name in sets
        },
        "not_live": {
            name: shots_not_live(labels[name], output / name / "results") for name in sets
        },
    }
    if (data / STRETCH).is_dir():
        make(data / STRETCH, output / STRETCH, cores, "games")
        [game] = map(read_json, output.glob(f"{STRETCH}/results/games/*.json"))
        scores["stretch"] = score_stretch(read_json(data / STRETCH / "official.json"), game)
    if (data / "courts").is_dir():
        scores["courts"] = output_of(*COURTSIDE, "check-lines", data / "courts/annotations.json")
    return scores


def describe_games(scores: Json) -> list[str]:
    rows = [
        {"Scoreboards": f"`{name}`"}
        | {f"{field.capitalize()} is right": RIGHT.format(**n) for field, n in counts.items()}
        for name, counts in scores["readings"].items()
        if all(counts.values())
    ]
    dead = [
        "`{}` {shots} in {stretches}".format(name, **n) for name, n in scores["not_live"].items()
    ]
    paragraphs = [markdown_table(rows)] if rows else []
    paragraphs.append(f"Extra shots in the stretches that are not live: {', '.join(dead)}.")
    if stretch := scores.get("stretch"):
        text = "Of the {changes} changes of the score in `quarter`, {found} are found, and "
        text += "{invented} invented. The teams' points are {points}, and truly {true_points}."
        paragraphs.append(text.format(**stretch))
    if courts := scores.get("courts"):
        text = "Of {frames} frames of courts, {calibrated} are calibrated, {within_half_a_metre} "
        text += (
            "within 0.5 m, and {off_by_two_metres} off by over 2 m. {right_court} get their court."
        )
        paragraphs.append(text.format(**courts))
    return paragraphs


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--cores", default="all")
    parser.add_argument("--output", type=Path, default=Path("build/accuracy"))
    parser.add_argument("settings", nargs="*", metavar="SETTING")
    options = parser.parse_args()
    root, output = Path(os.environ.get("COURTSIDE_TEST_DATA", "")).absolute(), options.output
    data = root / "data"
    if not any((data / name).is_dir() for name in FOOTAGE):
        sys.exit(f"{data} holds none of {', '.join(FOOTAGE)}. Set COURTSIDE_TEST_DATA.")
    if not (root / "tools/score-plays").is_file():
        sys.exit(f"{root} has no tools/score-plays, which scores the plays.")

    folders = {name: data / name / "videos" for name in FOOTAGE}
    for name, videos in (folders | {OTHER_SPORTS: data / OTHER_SPORTS}).items():
        if videos.is_dir():
            make(videos, output / name, options.cores, "captions", *options.settings)
    narrator = score_narrator(root, output)
    detector = {
        labels.parent.name: score_detector(labels, output / f"boxes/{labels.parent.name}.json")
        for labels in sorted(data.glob("boxes/*/annotations.json"))
    }

    games = score_games(data, output, options.cores)
    paragraphs = describe_narrator(narrator) + describe_games(games)
    if (data / HELD_OUT_HOOPS).is_dir():
        narrator["hoop_judge"] = counts = output_of(*COURTSIDE, "check-hoop", data / HELD_OUT_HOOPS)
        right = "{right} of {clips}".format(**counts)
        paragraphs.append(f"The hoop judge is right in {right} close views of `{HELD_OUT_HOOPS}`.")
    if rows := [detector_row(name, scores) for name, scores in detector.items()]:
        paragraphs.append(markdown_table(sorted(rows, key=lambda row: str(row["To the detector"]))))
    text = "\n\n".join(paragraphs)
    write_json(
        output / "accuracy.json", {"narrator": narrator, "games": games, "detector": detector}
    )
    with atomic(output / "accuracy.md") as partial:
        partial.write_text(f"{text}\n", encoding="utf-8")
    print(text)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error} Run this again to go on.")
