"""The workflow as users run it, from a folder of awkward files in a path with spaces."""

import json
import os
import shutil

import av
import h5py
import numpy as np
import pytest
from footage import contents, encode, graphic, plain
from projects import SNAKEFILE, Project

from courtside.cache.store import Cache
from courtside.corpus.manifest import read_manifest
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.weights.catalog import BLAZEPOSE

CONFIG = {"videos": "my clips", "annotations": "plays.json", "training": "{epochs: 2}"}
AWKWARD = "-it's {a} 比赛.MOV"
PER_VIDEO = {"decode", "segment", "flow", "rims", "track", "hoop", "pose", "descriptors"}
PER_VIDEO |= {"regions", "clips", "scoreboard", "calibration", "numbers", "camera", "breaks"}
AFTER_TRAINING = {
    "caption",
    "overlay",
    "predictions",
    "score",
    "caption_true_events",
    "score_true_events",
    "report",
    "all",
}


def film(path, seed):
    play = simulate_play(seed, fps=10)
    encode(path, render(play, 640, 360, frames=range(8)), 10, container="mov")
    return {"timestamps": [[0, 0.8]], "sentences": [play.events[0].sentence]}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("a project"), CONFIG)
    (clips := project / "my clips").mkdir()
    annotations = {
        "v_first": film(clips / "first.mp4", 0) | {"split": "train"},
        AWKWARD: film(clips / AWKWARD, 1) | {"split": "test"},
        "gone": {"timestamps": [[0, 1]], "sentences": ["He shoots."], "split": "test"},
    }
    (project / "plays.json").write_text(json.dumps(annotations))
    (clips / "notes.mp4").write_text("not a video")
    project.jobs()
    return project


@pytest.fixture
def project(built, tmp_path):
    """A copy to change. Snakemake's records name their folder, so it takes the original's place."""
    shutil.copytree(built.folder, tmp_path / "kept")
    yield Project(built.folder, CONFIG)
    shutil.rmtree(built.folder)
    shutil.move(tmp_path / "kept", built.folder)


def test_a_broken_video_is_named_and_the_others_get_all_their_outputs(built):
    rows = {row.path: row for row in read_manifest(built / "results/videos.tsv")}
    assert rows["notes.mp4"].status == "broken"
    assert "Skipped: notes.mp4: it is not a video" in built.printed
    good = {rows[name].id for name in ("first.mp4", AWKWARD)}
    assert set(json.loads((built / "results/predictions.json").read_text())["results"]) == good
    for video in good:
        assert len(list((built / f"results/features/{video}").glob("*.h5"))) == len(PER_VIDEO)
        assert len(list((built / "results/captions").glob(f"{video}.*"))) == 3
        with av.open(built / f"results/overlays/{video}.mp4") as overlay:
            assert len(list(overlay.decode(video=0))) == 8


def test_scores_cover_the_test_split_and_the_missing_video_is_listed(built):
    scores = json.loads((built / "results/scores.json").read_text())
    assert {"Bleu_1", "Bleu_4", "METEOR", "ROUGE_L", "CIDEr"} <= scores.keys()
    assert "1 of 2 videos" in built.printed
    assert (built / "results/splits/missing.txt").read_text() == "gone\n"
    assert f"Results are in {built / 'results'}" in built.printed
    page = (built / "results/report/model.html").read_text()
    assert f"{scores['METEOR']:.2f}" in page
    assert "1 of 2 videos" in page
    assert "validation" not in (built / "results/report/curves.svg").read_text()


def test_a_second_run_does_nothing_even_after_touching_and_moving_the_videos(project):
    assert not project.jobs()
    (project / "my clips/first.mp4").touch()
    (project / "my clips").rename(project / "elsewhere")
    assert not project.jobs(videos="elsewhere", device="cpu", threads=2)


def test_jobs_share_decoding_and_cold_processes_give_the_bytes_of_warm_ones(project):
    folder = project / "results/features/first"
    warm = {path.name: contents(path) for path in folder.iterdir()}
    shutil.rmtree(folder)
    # With a core to spare, a stage would start beside the job that shares its decoding.
    project.jobs(*(f"results/features/first/{name}" for name in warm), threads=2, warm="false")
    assert "numbers, hoop, pose, regions:" in (project / "logs/numbers/first.log").read_text()
    assert (
        "segment, camera, flow, rims, scoreboard, calibration, clips:"
        in (project / "logs/segment/first.log").read_text()
    )
    np.testing.assert_equal({path.name: contents(path) for path in folder.iterdir()}, warm)


def test_without_annotations_the_shipped_narrator_does_only_the_excerpt_and_warns(project):
    encode(project / "my clips/wall.mp4", [plain(0)] * 100, 10)
    target, excerpt = "results/captions/wall.json", {"annotations": None, "start": "0:04", "end": 5}
    jobs = project.jobs(target, cores=1, **excerpt)
    unread = {"flow", "pose", "descriptors", "regions", "clips"}
    assert jobs == dict.fromkeys({*PER_VIDEO, "narrate", "game", "caption"} - unread, 1)
    assert len(list((project / "results/features/wall").iterdir())) == len(PER_VIDEO - unread)
    assert len(Cache(project / "results/features/wall/entities.h5").time) == 10
    captions = json.loads((project / target).read_text())
    assert (captions["model"], captions["duration"], captions["events"]) == ("geometry", 5, [])
    assert f"wall: {captions['warnings'][0]}" in project.printed
    assert not project.plan(target, **excerpt)
    assert "decode" in project.plan(target, **excerpt | {"end": 7})
    assert "caption" not in project.plan(annotations=None, fps=5)

    (refitted := project / "refitted.json").write_text("{}")
    swap = "import pathlib\nfrom courtside.weights import catalog\n"
    swap += f"catalog.SHIPPED_CALIBRATION = pathlib.Path({str(refitted)!r})"
    project.snakefile = project / "Refitted.smk"
    project.snakefile.write_text(f"{swap}\ninclude: {str(SNAKEFILE)!r}\n")
    assert project.plan(target, **excerpt) == {"narrate": 1, "game": 1, "caption": 1}


def test_of_a_slow_video_only_the_scoreboard_is_read_and_a_game_file_redoes_no_cache(tmp_path):
    (folder := tmp_path / "final").mkdir()
    scores = [(28, 32)] * 4 + [(28, 35)] * 2
    encode(folder / "q2.mp4", [graphic(score, 600 - n) for n, score in enumerate(scores)], 1)
    (folder / "game.yaml").write_text("teams: {Owls: , Foxes: }\nscoreboard: [Owls, Foxes]")
    project = Project(tmp_path, {"videos": "final"})
    reading = {"decode", "breaks", "scoreboard"}
    assert project.jobs("games").keys() == reading | {"manifest", "game", "games"}
    game = json.loads((project / "results/games/final.json").read_text())
    change = {"video": "q2", "time": 4, "period": 3, "clock": 596, "score": [28, 35]}
    assert game["scores"][1].items() >= change.items()
    assert {team: rows["points"] for team, rows in game["teams"].items()} == {"Owls": 0, "Foxes": 3}

    (folder / "game.yaml").write_text("teams: {Owls: , Bears: }\nscoreboard: [Owls, Bears]")
    rows = "video,start,end,action,outcome,team\nq2,4.5,5.5,layup,missed,Owls\nq9,1,2,pass,,\n"
    (project / "corrections.csv").write_text(rows)
    assert project.jobs("captions").keys() == {"game", "caption", "predictions", "captions"}
    assert "3 (q9)" in project.printed
    subtitles = (project / "results/captions/q2.srt").read_text()
    assert "A player (Bears) makes a three. Bears lead 35-28." in subtitles
    assert "layup but misses" in subtitles
    assert (project / "corrections.csv").read_text() == rows


def test_a_model_is_not_scored_on_corrected_plays(project):
    assert "caption_uncorrected" not in project.plan("evaluate", model="geometry")
    (project / "corrections.csv").write_text("video,start,end,action\nfirst,0,0.5,pass\n")
    assert "caption_uncorrected" in project.plan("evaluate", model="geometry")


def test_a_training_setting_keeps_all_caches(project):
    jobs = project.plan(training="{epochs: 2, learning_rate: 0.01}")
    assert set(jobs) == {"train_model", *AFTER_TRAINING}


def test_a_pose_setting_redoes_pose_and_what_reads_it(project):
    assert set(project.plan(pose="{margin: 1.4}")) == {
        "pose",
        "descriptors",
        "train_model",
        *AFTER_TRAINING,
    }


def test_a_new_version_of_a_stage_redoes_it_and_what_reads_it(project, tmp_path):
    raised = "from courtside.stages.table import STAGES\nvars(STAGES['pose'])['version'] += 1"
    project.snakefile = tmp_path / "Snakefile"
    project.snakefile.write_text(f"{raised}\ninclude: {str(SNAKEFILE)!r}\n")
    assert project.plan("features") == {"pose": 2, "descriptors": 2, "features": 1}


def test_corrected_subtitles_outlive_a_rerun_and_are_then_annotations(project):
    corrected = "1\n00:00:00,100 --> 00:00:00,700\nHe dunks.\n"
    (subtitles := project / "results/captions/first.srt").write_text(corrected)
    assert "would write over" in project.snakemake(annotations=subtitles).stdout
    (project / "results/captions/first.vtt").unlink()
    assert project.plan("captions")["caption"] == 1
    assert project.jobs("results/captions/first.vtt") == {"caption": 1}
    assert subtitles.read_text() != corrected
    assert str(project / "edited/first.srt") in project.printed
    project.jobs("results/splits/train.json", annotations="edited")
    train = json.loads((project / "results/splits/train.json").read_text())["first"]
    assert (train["timestamps"], train["sentences"]) == ([[0.1, 0.7]], ["He dunks."])


def test_a_stated_precision_redoes_the_caches_that_have_less(project):
    precisions = dict.fromkeys(("detections", "rims", "poses"), "f32") | {"clips": "int8"}
    for name, precision in precisions.items():
        path = project / f"results/features/first/{name}.h5"
        date = path.stat().st_mtime_ns
        with h5py.File(path, "a") as file:
            file.attrs["provenance"] = json.dumps({"backend": f"net, openvino cpu {precision}"})
        os.utime(path, ns=(date, date))
    targets = [f"results/features/first/{name}.h5" for name in ("poses", "clips")]
    assert project.plan(*targets, precision="fp32") == {"clips": 1}


def test_another_folder_of_videos_is_refused_and_changes_nothing(project):
    (project / "other").mkdir()
    encode(project / "other/first.mp4", [plain(0)] * 3)
    before = {path: path.stat().st_mtime_ns for path in (project / "results").rglob("*")}
    run = project.snakemake(videos="other", annotations=None)
    assert run.returncode
    assert "holds the results of other videos" in run.stdout
    assert {path: path.stat().st_mtime_ns for path in (project / "results").rglob("*")} == before


MEDDLING = f"""
include: {str(SNAKEFILE)!r}
STAGE += " && sh meddle.sh {{rule}}"
"""
MEDDLE = """
[ $1 = manifest ] && rm clips/removed.mp4
[ $1 = decode ] && cp -n clips/kept.mp4 clips/added.mp4
exit 0
"""


def test_the_other_videos_finish_when_some_come_go_or_grow_during_the_run(tmp_path):
    (tmp_path / "clips").mkdir()
    for shade, name in enumerate(["kept", "removed", "growing"]):
        encode(tmp_path / f"clips/{name}.mp4", [plain(shade)] * 3)
    (tmp_path / "meddle.sh").write_text(MEDDLE)
    growing = 'open("clips/growing.mp4", "ab", 0).write(bytes(8))'
    (tmp_path / "Snakefile").write_text(f"{MEDDLING}\n{growing}\n")
    project = Project(tmp_path, {"videos": "clips", "model": "dense"}, "", tmp_path / "Snakefile")
    run = project.snakemake("features")
    assert "Removed or changed during the run: growing.mp4, removed.mp4." in run.stdout
    assert [path.parent.name for path in tmp_path.glob("results/features/*/clips.h5")] == ["kept"]
    rows = {row.id: row.problem for row in read_manifest(tmp_path / "results/videos.tsv")}
    assert rows["growing"].startswith("it is still being written")


def test_the_choice_of_a_job_weighs_only_some_of_many_that_are_ready(tmp_path):
    first = encode(tmp_path / "0.mp4", [plain(90)] * 3)
    (tmp_path / "clips").mkdir()
    for number in range(45):
        shutil.copy(first, tmp_path / f"clips/{number}.mp4")
    project = Project(tmp_path, {"videos": "clips"})
    assert project.jobs("results/videos.tsv", "--verbose")["decode"] == 45
    assert "Ready subsampled jobs: 40 (out of 45)" in project.printed


def test_sentences_without_times_are_scored_only_as_one_corpus(project):
    rows = f"video;text;split\nfirst;He passes.;train\n{AWKWARD};He passes it.;test"
    (project / "plays.csv").write_text(rows, "utf-8")
    project.jobs("results/splits/test.json", annotations="plays.csv")
    jobs = project.plan("evaluate", annotations="plays.csv")
    assert set(jobs) == {"train_model", "caption", "predictions", "score", "evaluate"}
    assert "have no times" in project.snakemake(annotations="plays.csv", model="geometry").stdout


def test_weights_count_by_their_content_and_not_their_path(project):
    target = "results/features/first/poses.h5"
    shutil.copy(BLAZEPOSE.checked(), project / "a.tflite")
    assert project.jobs(target, pose="{weights: a.tflite}") == {"pose": 1}
    (project / "a.tflite").rename(project / "b.tflite")
    assert not project.plan(target, pose="{weights: b.tflite}")
    (project / "b.tflite").write_text("other weights")
    failed = project.snakemake(target, pose="{weights: b.tflite}")
    assert failed.returncode
    assert "b.tflite is not a BlazePose landmark model" in failed.stdout


def test_a_video_replaced_by_an_older_file_has_only_its_caches_redone(project):
    os.utime(encode(project / "my clips/first.mp4", [plain(0)] * 3), (0, 0))
    assert project.jobs("results/videos.tsv") == {"decode": 1, "manifest": 1}
    assert len(Cache(project / "results/features/first/frames.h5").time) == 2
    assert project.plan("features") == dict.fromkeys({*PER_VIDEO, "features"} - {"decode"}, 1)
    assert "train_model" in project.plan()


def test_a_removed_video_redoes_only_what_reads_all_videos(project):
    (project / "my clips" / AWKWARD).unlink()
    assert project.jobs("results/videos.tsv") == {"manifest": 1}
    assert [row.id for row in read_manifest(project / "results/videos.tsv")] == ["first", "notes"]
    jobs = set(project.plan("report"))
    assert jobs >= {"predictions", "report"}
    assert not jobs & PER_VIDEO


def test_a_finished_report_does_not_hide_annotations_that_were_never_split(project):
    shutil.rmtree(project / "results/splits")
    assert "splits" in project.plan("report")


def test_a_lost_or_damaged_cache_is_remade_alone(project):
    (project / "results/features/first/regions.h5").unlink()
    (project / "results/features/first/clips.h5").write_text("damaged")
    assert project.plan("features") == {"regions": 1, "clips": 1, "features": 1}


@pytest.mark.parametrize("profile", ["slurm", "cluster-generic"])
def test_a_group_on_a_cluster_asks_for_one_gpu_and_the_stated_threads(project, profile):
    shutil.rmtree(project / "results/captions")
    # The submission fails once it has noted the request.
    submit = "echo {threads} {resources.gpu} >> requests; false"
    arguments = ["--profile", SNAKEFILE.parent / "workflow/profiles" / profile, "--retries", "0"]
    arguments += ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", submit]
    arguments += ["--seconds-between-status-checks", "1"]
    saved = {"annotations": None, "device": "cuda", "threads": 8}
    run = project.snakemake("captions", *arguments, cores=None, **saved)
    assert (project / "requests").read_text() == "8 1\n", run.stdout


SLOW_DOWNLOAD = f"""
include: {str(SNAKEFILE)!r}
STAGE += " && sh hold.sh {{rule}}"
rule wanted:
    input:
        lambda wildcards: caches_of(usable_videos, ["clips"]),
        lambda wildcards: checkpoints.splits.get().output.train,
"""
HOLD = """
for _ in $(seq 600); do
    case $1 in
        splits) [ -e results/weights/resnet18.txt ];;
        fetch_weights) grep -qs "Rule: splits" .snakemake/log/*;;
    esac && exit
    sleep 0.1
done
exit 1
"""


def test_the_run_goes_on_when_the_splits_come_as_a_download_ends(built, tmp_path):
    for name in ("my clips", "plays.json"):
        (tmp_path / name).symlink_to(built / name)
    (tmp_path / "Snakefile").write_text(SLOW_DOWNLOAD)
    (tmp_path / "hold.sh").write_text(HOLD)
    Project(tmp_path, CONFIG, snakefile=tmp_path / "Snakefile").jobs("wanted")
    assert (tmp_path / "results/features/first/clips.h5").exists()


def test_results_moved_without_snakemakes_records_still_notice_changes(project):
    shutil.rmtree(project / ".snakemake")
    assert not project.plan()
    assert project.plan("features", pose="{margin: 1.4}") == {
        "pose": 2,
        "descriptors": 2,
        "features": 1,
    }
    os.utime(encode(project / "my clips/first.mp4", [plain(0)] * 3), (0, 0))
    os.utime(project / "results/features/first/frames.h5")
    assert project.jobs("results/features/first/frames.h5") == {"decode": 1}
    assert not project.plan("results/features/first/frames.h5")


def test_a_checkpoint_needs_no_annotations_or_training_but_its_own_rate(project):
    shutil.move(project / "results/models/narrator", project / "saved")
    jobs = project.plan("results/captions/first.srt", annotations=None, checkpoint="saved")
    assert jobs == {"caption": 1}
    assert "the checkpoint needs fps = 10" in project.snakemake(checkpoint="saved", fps=5).stdout


def test_the_shipped_narrator_is_fine_tuned_on_the_same_caches(project):
    target = "results/true_events/predictions.json"
    jobs = project.jobs(target, cores=1, model="geometry", training="{epochs: 1}")
    assert not PER_VIDEO & set(jobs)
    [[event]] = json.loads((project / target).read_text())["results"].values()
    assert event["sentence"].startswith("A player")
    assert (project / "results/models/geometry/weights.safetensors").exists()
    assert "train_model" not in project.plan("evaluate", checkpoint="shipped")


def test_the_dense_captioner_reads_the_same_clips_and_nothing_else(project):
    config = {"model": "dense", "training": "{epochs: 1, steps: 1}", "dense": "{variant: DVC-D}"}
    jobs = project.jobs("results/captions/first.srt", phases="{joint_epochs: 0}", **config)
    assert jobs == {"train_model": 1, "caption": 1}
    captions = json.loads((project / "results/captions/first.json").read_text())
    assert captions["model"] == "dense"
    assert captions["events"][0]["sentence"] in (project / "results/captions/first.srt").read_text()
    encode(project / "my clips/new.mp4", [plain(0)] * 3)
    jobs = project.plan("results/captions/new.vtt", checkpoint="results/models/dense")
    assert set(jobs) == {"decode", "clips", "caption"}


def test_a_checkpoint_is_not_scored_on_a_video_that_it_was_trained_on(project):
    shutil.move(project / "results/models/narrator", project / "saved")
    (project / "plays.json").write_text(
        (project / "plays.json").read_text().replace("train", "test")
    )
    run = project.snakemake("results/splits/test.json", checkpoint="saved")
    assert run.returncode
    assert "trained on 1 of the test videos (first)" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "config", "message"),
    [
        ([], {"trainig": "{epochs: 1}"}, "Did you mean `training`?"),
        ([], {"annotations": "my clips/notes.mp4"}, "notes.mp4: annotations end in .json"),
        ([], {"annotations": None, "model": "narrator"}, "needs annotations=FILE"),
        (["results/features/frist/poses.h5"], {}, "has the id frist"),
    ],
)
def test_a_mistake_is_explained_before_any_job(project, arguments, config, message):
    run = project.snakemake(*arguments, **config)
    assert run.returncode
    assert message in run.stdout
    assert "Traceback" not in run.stdout
    assert "jobid" not in run.stdout


def test_with_no_videos_plays_are_simulated(tmp_path):
    project = Project(tmp_path, CONFIG)
    config = {"videos": None, "annotations": None, "simulation": "{clips: 1}"}
    project.jobs("results/splits/train.json", **config)
    [row] = read_manifest(project / "results/videos.tsv")
    annotation = json.loads((project / "results/splits/train.json").read_text())[row.id]
    truth = Cache(project / f"results/simulated/truth/{row.id}.h5")
    assert annotation["duration"] == pytest.approx(truth.header.duration, abs=0.06)
    assert len(annotation["sentences"]) >= 3
