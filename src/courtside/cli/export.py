"""The command that takes plays out of a report."""

from pathlib import Path
from typing import Annotated

import typer

from courtside.corpus.actions import Action, Outcome
from courtside.errors import CourtsideError


def export(
    folder: Annotated[Path, typer.Argument(help="A report, or the folder of its run.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, Sportscode's .xml, or a highlight .mp4.")
    ],
    search: Annotated[str, typer.Option(help="Words of the sentence or the video's name.")] = "",
    action: Annotated[Action | None, typer.Option(help="`shot` is any kind of shot.")] = None,
    outcome: Outcome | None = None,
    team: Annotated[str | None, typer.Option(help="A kit's colour, or your name for it.")] = None,
    margin: Annotated[float, typer.Option(min=0, help="Seconds around each highlight.")] = 1.5,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Write the plays that the report's search finds."""
    from courtside.report.exports import timeline_files, write_table, write_timelines
    from courtside.report.highlights import write_highlights
    from courtside.report.plays import Selection, find_report, read_plays

    if (ending := output.suffix.lower()) not in (".csv", ".xml", ".mp4"):
        raise CourtsideError(f"{output}: its name must end in .csv, .xml or .mp4.")
    videos = read_plays(report := find_report(folder))
    if not (chosen := Selection(search, action, outcome, team).of(videos)):
        teams = sorted({play.team for own in videos for play in own.plays if play.team})
        hint = f" Teams: {', '.join(teams) or 'none'}." * bool(team)
        raise CourtsideError(f"No play matches, so nothing was written.{hint}")
    files = {".csv": [output], ".mp4": [output, output.with_suffix(".srt")]}.get(ending)
    files = files or list(timeline_files(output, chosen))
    # It may be the spreadsheet that someone has been correcting.
    if (taken := [path for path in files if path.exists()]) and not force:
        raise CourtsideError(f"{taken[0]} exists. Choose another name, or add --force.")
    if ending == ".mp4":
        write_highlights(output, report, chosen, margin)
    else:
        (write_table if ending == ".csv" else write_timelines)(output, chosen)
    print(f"{len(chosen)} play{'s' * (len(chosen) > 1)} in {', '.join(map(str, files))}")
