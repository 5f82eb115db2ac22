"""The command that takes plays out of a report."""

from pathlib import Path
from typing import Annotated

import typer

from courtside.basketball.actions import Action, Outcome
from courtside.errors import CourtsideError


def export(
    folder: Annotated[Path, typer.Argument(help="A report, or the folder of its run.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, Sportscode's .xml, or a highlight .mp4.")
    ],
    search: Annotated[str, typer.Option(help="Words of the sentence or the video's name.")] = "",
    action: Annotated[Action | None, typer.Option(help="`shot` is any kind of shot.")] = None,
    outcome: Outcome | None = None,
    team: Annotated[
        str | None, typer.Option(help="Your name for it, or else its kit's colour.")
    ] = None,
    player: Annotated[str | None, typer.Option(help="A number, or part of a name.")] = None,
    points: Annotated[int | None, typer.Option(min=1, max=3, help="What a shot is worth.")] = None,
    box_score: Annotated[bool, typer.Option("--box-score", help="Write it, as a .csv.")] = False,
    margin: Annotated[float, typer.Option(min=0, help="Seconds around each highlight.")] = 1.5,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Write the plays that the report's search finds."""
    from courtside.exports.box_score import write_box_scores
    from courtside.exports.formats import FORMATS
    from courtside.exports.selection import Search, Selection
    from courtside.report.site import media_file
    from courtside.review.folder import latest_plays, report_folder
    from courtside.video.sound import has_sound

    if not (writer := FORMATS.get(output.suffix.lower())):
        raise CourtsideError(f"{output}: its name must end in {' or '.join(FORMATS)}.")
    videos, games = latest_plays(report := report_folder(folder), output)
    if box_score:
        if (
            output.suffix.lower() != ".csv"
            or search
            or action
            or outcome
            or player
            or points
            or team
        ):
            raise CourtsideError("A box score is a .csv of all the plays. Leave the filters out.")
        _check_free([output], force=force)
        write_box_scores(output, games)
        print(f"The box score is in {output}")
        return
    copies = {video.id: report / media_file(video.id) for video in videos}
    selection = Selection(
        videos, Search(search, action, outcome, team, player, points), copies, margin
    )
    if not (count := len(selection.chosen)):
        teams = sorted({play.team for video in videos for play in video.plays if play.team})
        hint = f" Teams: {', '.join(teams) or 'none'}." if team else ""
        raise CourtsideError(f"No play matches, so nothing was written.{hint}")
    _check_free(files := list(writer.files(output, selection)), force=force)
    writer.write(output, selection)
    print(f"{count} {'play' if count == 1 else 'plays'} in {', '.join(map(str, files))}")
    if output.suffix.lower() == ".mp4" and not has_sound(output):
        print("It has no sound, like the report's copies. They get it from 'report={sound: true}'.")


def _check_free(files: list[Path], *, force: bool) -> None:
    # It may be the spreadsheet that someone has been correcting.
    if (taken := [path for path in files if path.exists()]) and not force:
        raise CourtsideError(f"{taken[0]} exists. Choose another name, or add --force.")
