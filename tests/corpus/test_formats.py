"""Annotations as spreadsheets and subtitle editors save them."""

import json
import math
from datetime import time, timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from courtside import limits
from courtside.basketball.events import Event, Play
from courtside.corpus.annotations import Annotation, read_annotations, repair, write_annotations
from courtside.errors import CourtsideError
from courtside.exports.subtitles import write_subtitles
from courtside.files import write_csv

EVENTS = (Event(1.5, 3, "José passes, fast."), Event(62.5, 64, "He shoots."))
CLEAN = {"q1": Annotation(EVENTS)}
HEAD = "video,start,end,sentence\n"


def read(folder, name, text, encoding="utf-8"):
    (path := folder / name).write_bytes(text.encode(encoding))
    return read_annotations(path)


@pytest.mark.parametrize(
    "text",
    [
        HEAD + 'q1,1.5,3,"José passes, fast."\nq1,62.5,64,He shoots.',
        "\ufeffVideo;Start;End;Sentence\r\nq1;1,5;3;José passes, fast.\r\n"
        "q1;62,5;64,0;He shoots.\r\n",
        "sep=;\nOur season;;\n\nClip;Start (s);End (s);Text;Notes;\n;;;;\n"
        "q1;1.5 s;3;José passes, fast.;ok;\n"
        "Clip;Start (s);End (s);Text;Notes;\n q1 ; 1:02.5 ;00:01:04,000; He shoots. \nTotal: 2",
        "caption\tend_time\tstartTime\tvideo_id\nJosé passes, fast.\t3\t1.5\tq1\n"
        "He shoots.\t64\t62.5\tq1",
        'start, duration, sentence\r1.5, 1.5, "José passes, fast."\r6.25E+01, 1.5, He\xa0shoots.\r',
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_result(tmp_path, text):
    assert read(tmp_path, "q1.csv", text) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "q1,4.1,3.2,A pass.", r"row 2: the event ends \(3.2 s\) before it starts"),
        (HEAD + "q1,1,3,He passes, fast.", "row 2: it has more cells than there are headings"),
        (HEAD + "q1,1,5,3,5,A pass.", "row 2: it has more cells"),
        (HEAD + 'q1,1,3,"A pass.\nq1,4,5,A shot.', "line 3: its quotation marks"),
        (HEAD + "q1,1,3,A pass.\n,4,5,A shot.", "row 3: it has no video"),
        (HEAD + "q1,1,3,", "row 2: it has no sentence"),
        (HEAD + "q1,,3,A pass.", "row 2: it has no start"),
        (HEAD + "q1,00:01:02:15,70,A pass.", "row 2: `00:01:02:15` is not a time"),
        (HEAD + "q1,25:30:00,25:40:00,A pass.", "takes 1:02 for an hour and two minutes"),
        (HEAD + "q1,62500,64000,A pass.", "not frames or milliseconds"),
        (HEAD + 'q1,999.5,"1,001",A pass.', "row 2: the times have both decimal points and commas"),
        ("video,start (ms),end (ms),sentence\nq1,1,2,A pass.", r"is `(start|end) \(ms\)` the"),
        ("video,start,last frame shown to,sentence\nq1,1,2,A pass.", "the end\\? If so"),
        ("source clip,start,end,sentence\nq1,1,2,A pass.", "is `source clip` the video"),
        ("video,text,description\nq1,a,b", "`text` and `description` could each be the sentence"),
        ("video,start,sentence,split\nq1,1,A,train\nq1,2,B,test", "row 3: the split of q1 is test"),
        ("q1,1,3,A pass.", "no row names the columns"),
        ("t0,t1,text\n1,3,A pass.", "It begins `t0,t1,text`"),
        ("video,von,bis,text\nq1,1,3,A pass.", "is `von` the start"),
        ("video,zeit,text\nq1,4,A pass.\nq1,9,A shot.", "is `zeit` the start"),
        ("start,text\n720,A\n700,B\n690,C\n655,D\n640,E", "count down"),
        ("video,when,text\nq1,0:04 - 0:07,A pass.", "is `when` the start"),
        ("video,start,fin,text\nq1,1,3.5,A pass.", "is `fin` the end"),
        ("video,game clock,text\nq1,9:58,A pass.", "is `game clock` the start"),
        (
            "time,play\n9:58,A pass.\n9:41,A shot.\n9:39,A dunk.",
            "row 2 and on: its times count down",
        ),
        ("qtr,time,play\n1,0:10,A\n1,9:00,B\n2,0:20,C\n2,5:00,D", "as a game clock does"),
        (HEAD + "q1,9:58,9:55,A pass.", "a game clock counts down"),
        (HEAD + "q1,400,1600,A pass.\nq1,1900,2700,A shot.", "not frames or milliseconds"),
        (HEAD + "q1,01:02:00,01:05:00,A\nq1,01:09:00,01:12:00,B", "row 2: a time is 01:02:00"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_row_and_cause(tmp_path, text, message):
    with pytest.raises(CourtsideError, match=f"plays.csv.*{message}"):
        read(tmp_path, "plays.csv", text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_text_that_is_not_utf_8_is_refused_with_the_way_out(tmp_path, encoding):
    with pytest.raises(CourtsideError, match="as CSV UTF-8 or xlsx"):
        read(tmp_path, "plays.csv", HEAD + "q1,1,2,José passes.", encoding)


def test_no_times_mean_the_whole_clip_and_one_time_a_window(tmp_path):
    annotations = read(
        tmp_path, "a.csv", HEAD + "a,,,All of it.\nb,5,,A shot.\nb,0.5,0.5,A tip.\nb,,,All."
    )
    assert annotations["a"] == Annotation((Event(0, math.inf, "All of it."),), timed=False)
    assert [(e.start, e.end) for e in annotations["b"].events] == [(4, 6), (0, 1.5), (0, math.inf)]
    assert read_annotations(tmp_path / "a.csv", 1)["b"].events[0] == Event(4.5, 5.5, "A shot.")
    write_annotations(tmp_path / "a.json", annotations)
    assert read_annotations(tmp_path / "a.json") == annotations
    [mended] = repair({"a": Annotation(annotations["a"].events, 7, timed=False)})
    assert mended["a"].events == (Event(0, 7, "All of it."),)


@pytest.mark.parametrize(
    ("text", "times"),
    [
        (",video,sen_id,caption\n0,q1,17,A pass.", [(0, math.inf)]),
        ("quarter,time,play,home\n1,9,A,12\n1,30,B,14\n2,50,C,16", [(8, 10), (29, 31), (49, 51)]),
        ("start,end,text\n0:00:58,0:01:00,A\n0:00:20,0:00:21,B", [(58, 60), (20, 21)]),
        ("video,text,views,fold\nq1,A pass.,1500,2", [(0, math.inf)]),
        ("time,text,attendance\n5,A pass.,1500", [(4, 6)]),
        ("half,quarter,start,end,text\n1,1,5,6,A", [(5, 6)]),
        ("qtr,start,end,text\n1,50,52,A\n1,10,12,B\n4,20,22,C", [(50, 52), (10, 12), (20, 22)]),
        ("qtr,time,text\n1,10,A\n4,20,B\nOT1,30,C", [(9, 11), (19, 21), (29, 31)]),
        ("time,text\n50,A\n30,B\n10,C", [(49, 51), (29, 31), (9, 11)]),
        ("time,text\n41:00,A\n20:00,B\n0:10,C", [(2459, 2461), (1199, 1201), (9, 11)]),
        (
            "video,time,text\nq1,0:50,A\nq1,0:30,B\nq1,0:10,C\nq2,0:05,A\nq2,0:09,B",
            [(49, 51), (29, 31), (9, 11)],
        ),
    ],
)
def test_numbers_that_only_resemble_a_mistake_are_read(tmp_path, text, times):
    assert [(e.start, e.end) for e in read(tmp_path, "q1.csv", text)["q1"].events] == times


@settings(max_examples=25)
@given(st.text("'=+-@,;\"a", min_size=1))
@example("'=1+1")
def test_the_guard_against_formulas_comes_off_again(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "guarded.csv"
    write_csv(path, [["video", "start", "end", "sentence", "team"], [text, 1, 2, text, text]])
    assert read_annotations(path) == {text: Annotation((Play(1, 2, text, team=text),))}


def test_paragraphs_are_untimed_references(tmp_path):
    annotations = read(tmp_path, "a.json", '{"a": "He runs. He jumps.", "b": ["One.", "Two."]}')
    assert annotations["a"] == Annotation((Event(0, math.inf, "He runs. He jumps."),), timed=False)
    assert [event.sentence for event in annotations["b"].events] == ["One.", "Two."]


def test_msr_vtts_json_is_untimed_and_a_misspelt_key_is_not(tmp_path):
    videos = [{"video_id": "video7", "split": "validate", "start time": 130, "end time": 141}]
    captions = [
        {"video_id": "video7", "caption": text, "sen_id": 1} for text in ("a dunk", "a slam")
    ]
    [annotations] = read(
        tmp_path, "a.json", json.dumps({"videos": videos, "sentences": captions})
    ).values()
    assert (annotations.timed, annotations.split) == (False, "validate")
    assert [part.events for part in annotations.apart()] == [
        (Event(0, math.inf, s["caption"]),) for s in captions
    ]
    with pytest.raises(CourtsideError, match="timestamps: Field required"):
        read(tmp_path, "b.json", '{"a": {"timestamp": [[0, 1]], "sentences": ["A pass."]}}')


def workbook(path, rows, change=lambda sheet: None):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Plays")
    for row in [["Season 2026"], [], ["Video", "Start", "End", "Sentence"], *rows]:
        sheet.append(row)
    change(sheet)
    book.save(path)
    return path


def test_a_workbook_with_time_cells_merged_cells_a_cover_and_a_far_cell_is_read(tmp_path):
    rows = [["q1", 1.5, "3", EVENTS[0].sentence]]
    rows += [[None, time(0, 1, 2, 500_000), timedelta(seconds=64), "He shoots."]]

    def change(sheet):
        sheet.merge_cells("A4:A5")
        sheet["XFD1048576"].number_format = "0.0"

    assert read_annotations(workbook(tmp_path / "a.xlsx", rows, change)) == CLEAN


@pytest.mark.parametrize(
    ("cell", "style", "message"),
    [
        (time(1, 2), "h:mm", "a time is 01:02:00, in hours"),
        (time(0, 45), "mm:ss", "a time is 00:45:00, in hours"),
        (timedelta(hours=1, minutes=2), "[h]:mm:ss", "a time is 1:02:00, in hours"),
        ("=1+1", "General", "its start is a formula that was never worked out"),
        ("#REF!", "General", "its start is the error #REF!"),
        (45_000, "dd.mm.yyyy", "`2023-03-15 00:00:00` is not a time"),
    ],
)
def test_a_cell_that_a_spreadsheet_has_changed_is_refused(tmp_path, cell, style, message):
    rows = [["q1", cell, None, "A pass."]]
    path = workbook(tmp_path / "a.xlsx", rows, lambda s: setattr(s["B4"], "number_format", style))
    with pytest.raises(CourtsideError, match=f"a.xlsx, sheet Plays, row 4: {message}"):
        read_annotations(path)


def test_other_files_and_files_past_the_limit_are_refused(tmp_path, monkeypatch):
    for name, message in {"a.xlsx": "not an xlsx workbook", "a.xls": "annotations end in"}.items():
        with pytest.raises(CourtsideError, match=message):
            read(tmp_path, name, HEAD)
    packed = workbook(tmp_path / "b.xlsx", [["q1", 1, 2, "A pass." * 4000]])
    monkeypatch.setattr(limits, "ANNOTATION_BYTES", 2 * packed.stat().st_size)
    with pytest.raises(CourtsideError, match="the limit for such a file"):
        read_annotations(packed)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q1.srt", "1\n00:00:01,500 --> 00:00:03,000\nJosé passes,\nfast.\n\n"
                   "2\n00:01:02,500 --> 00:01:04,000\nHe shoots.\n"),
        ("q1.en.SRT", "\ufeff1\r\n0:00:01.5-->0:00:03\r\n{\\an8}<i>José</i> passes, fast.\r\n"
                      "7\r\n00:01:02,500 --> 00:01:04,000  X1:5\r\nHe shoots.\r\n\r\n\r\n"
                      "8\r\n00:01:09,000 --> 00:01:10,000\r\n"),
        ("q1.vtt", "WEBVTT - plays\nKind: captions\n\nNOTE corrected\nby Ana\n\nfirst cue\n"
                   "00:01.500 --> 00:03.000 line:0\n<v Ana>Jos&eacute; passes, fast.\n\n"
                   "01:02.500 --> 01:04.000\nHe <c.red>shoots</c>."),
        ("q1.zh-Hans.vtt", "WEBVTT\n\nNOTE\n0:10 - 0:20 is a replay\n0:30 --> 0:40 too\n\n"
                   "00:01.500 --> 00:03.000\nJosé passes, fast.\n\nNOTE 00:04.000 --> 00:05.000\n\n"
                   "01:02.500 --> 01:04.000\nHe shoots."),
        ("q1.vtt", "WEBVTT\n\n00:01.500 --> 00:03.000\n \nJosé<00:02.000><c> passes, fast.</c>\n\n"
                   "01:02.490 --> 01:02.500\nJosé passes, fast.\n \n\n"
                   "01:02.500 --> 01:04.000\nJosé passes, fast.\nHe<01:03.000><c> shoots.</c>\n\n"
                   "01:04.000 --> 01:04.010\nHe shoots.\n \n"),
    ],
)  # fmt: skip
def test_subtitles_as_editors_save_them_give_the_clean_result(tmp_path, name, text):
    assert read(tmp_path, name, text) == read_annotations(tmp_path) == CLEAN


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("00:00:04,000 -> 00:00:05,000", "line 6: write times as"),
        ("00:00:04,000 --> 00:00:5", "line 6: `00:00:5` is not a time"),
        ("00:00:06,000 --> 00:00:05,000", "line 6: the event ends"),
        ("", "line 5: `2` has no times"),
    ],
)
def test_a_broken_cue_is_refused_and_not_skipped(tmp_path, line, message):
    with pytest.raises(CourtsideError, match=f"q1.srt, {message}"):
        read(
            tmp_path, "q1.srt", f"1\n00:00:01,000 --> 00:00:02,000\nA pass.\n\n2\n{line}\nA shot.\n"
        )


PIECES = [
    "<script>",
    "<i>",
    "=SUM(A1)",
    "-->",
    "|||",
    "\r",
    "&amp;",
    "{\\b1}",
    "é",
    "7",
    " ",
    "NOTE",
]


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)))
def test_generated_subtitles_read_back_as_they_were_written(tmp_path_factory, sentences):
    folder = tmp_path_factory.mktemp("subtitles")
    events = [Event(n, n + 0.75, sentence) for n, sentence in enumerate(sentences)]
    for ending in ("srt", "vtt"):
        write_subtitles(folder / f"q1.{ending}", events)
    assert repair(read_annotations(folder)) == repair({"q1": Annotation(tuple(events))})
    assert len(read_annotations(folder)["q1"].events) == len(events)


def test_a_sentence_that_follows_itself_is_kept_twice(tmp_path):
    events = (Event(0, 1, "He passes."), Event(1, 2, "He passes."), Event(2, 3, "1:05 - 1:20 left"))
    write_subtitles(tmp_path / "q1.srt", events)
    assert read_annotations(tmp_path)["q1"].events == events


def test_of_two_subtitle_files_that_differ_neither_is_chosen(tmp_path):
    write_subtitles(tmp_path / "q1.srt", EVENTS)
    write_subtitles(tmp_path / "q1.vtt", EVENTS[:1])
    with pytest.raises(CourtsideError, match="Keep only the one that you corrected"):
        read_annotations(tmp_path)
