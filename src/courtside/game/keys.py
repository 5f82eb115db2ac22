"""The `key` of an exported play, by which its row finds it again and shows if it was edited."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.game import Game, GamePlay
from courtside.corpus.corrections import READERS, Correction
from courtside.corpus.keys import folded
from courtside.errors import CourtsideError
from courtside.game.rises import USUAL_LAG_SECONDS

SAME_FAMILY_SECONDS, OTHER_FAMILY_SECONDS = 1.5, 0.4
"""How far another model or setting may move the middle of a play."""
NEW_PLAY_SECONDS = 0.6
"""A new row replaces a play of its kind that is so near."""
NEW = "new"
KEY = re.compile(
    r"(?P<anchor>(?P<family>[a-z]+)@(?P<time>\d+\.\d+))(?:/(?P<facts>\w*)/(?P<words>\w*))?"
)


def anchor_of(play: GamePlay) -> str:
    return f"{play.family or Action.OTHER}@{play.middle:.2f}"


def facts_of(play: GamePlay) -> dict[str, Any]:
    """By the names of their columns."""
    x, y = play.position or (None, None)
    return {name: (vars(play) | {"x": x, "y": y})[name] for name in READERS}


def key_of(play: GamePlay) -> str:
    """The anchor, and checksums by which a row shows whether its facts or its words were edited."""
    is_users = play.source == "corrected"
    facts = "" if is_users else _digest(play.start, play.end, facts_of(play))
    words = "" if is_users and play.has_users_words else checksum(play.sentence)
    return f"{play.key}/{facts}/{words}"


def _digest(start: float, end: float, facts: Mapping[str, Any]) -> str:
    """The same after a spreadsheet has rewritten the numbers."""
    facts = {**facts, "number": "0" if facts.get("number") == "00" else facts.get("number")}
    values = [start, end, *map(facts.get, READERS)]
    return checksum(" ".join(f"{v:.3f}" if isinstance(v, int | float) else str(v) for v in values))


def checksum(text: str) -> str:
    return f"{zlib.crc32(' '.join(text.split()).encode()):08x}"[:6]


def without_copied_keys(corrections: Sequence[Correction]) -> Iterator[Correction]:
    """People add a play by copying a row. The one nearest to its key's time is the original."""
    by_anchor = defaultdict(list)
    for correction in corrections:
        if not (key := KEY.fullmatch(correction.key)):
            yield correction
        else:
            by_anchor[correction.video, key["anchor"]].append((correction, key))
    for rows in by_anchor.values():
        (first, _), *copies = sorted(
            rows, key=lambda row: abs(row[0].middle - float(row[1]["time"]))
        )
        yield first
        for copy, key in copies:
            is_elsewhere = copy.middle != first.middle
            yield (
                replace(copy, key=f"{NEW}@{copy.middle:.2f}//{key['words'] or ''}")
                if is_elsewhere
                else copy
            )


def is_edited(correction: Correction) -> bool:
    """A row that is as it was exported says nothing, so a better model may change its play."""
    key = KEY.fullmatch(correction.key)
    return (
        correction.removes
        or not key
        or key["facts"] != _digest(correction.start, correction.end, correction.facts)
        or (bool(correction.sentence) and key["words"] != checksum(correction.sentence))
    )


def _adds_basket_of(correction: Correction, play: GamePlay) -> bool:
    """A basket that only the scoreboard showed has a rough time, and gives way to a user's."""
    team, action = (correction.facts.get(name) for name in ("team", "action"))
    is_alike = (action is Action.FREE_THROW) == play.is_free_throw
    is_theirs = not (team and play.team) or folded(team) == folded(play.team)
    return correction.facts.get("outcome") is Outcome.MADE and is_alike and is_theirs


def match_plays(game: Game, corrections: Sequence[Correction]) -> dict[int, int]:
    """Each line's play, the closest pairs first."""
    times, offsets = [play.time for play in game.plays], {v.id: v.offset for v in game.videos}
    pairs = []
    for correction in corrections:
        key, action = KEY.fullmatch(correction.key), correction.facts.get("action")
        is_new = bool(key and key["family"] == NEW)
        if key and not is_new:
            middle, family, reach = float(key["time"]), key["family"], SAME_FAMILY_SECONDS
        else:
            middle, family = correction.middle, action and action.family
            reach = NEW_PLAY_SECONDS if family else SAME_FAMILY_SECONDS
        time = offsets[correction.video] + middle
        first, last = time - USUAL_LAG_SECONDS, time + USUAL_LAG_SECONDS
        for number in range(bisect_left(times, first), bisect_right(times, last)):
            play, apart = game.plays[number], abs(times[number] - time)
            is_alike = family in (None, play.family or Action.OTHER)
            # Without a key, only the very same times show that a row changes a play's action.
            other_reach = -1 if is_new else OTHER_FAMILY_SECONDS if key else 0.01
            is_guessed = play.source == "scoreboard" and _adds_basket_of(correction, play)
            is_near = apart <= reach and (is_alike or apart <= other_reach)
            if play.video == correction.video and (is_near or (is_guessed and (is_new or not key))):
                pairs.append(
                    (apart + (not is_alike and apart > 0.01) + is_new, correction.line, number)
                )
    places = {correction.line: correction.place for correction in corrections}
    matches, taken = dict[int, int](), dict[int, tuple[float, int]]()
    for cost, line, number in sorted(pairs):
        if number not in taken and line not in matches:
            matches[line], taken[number] = number, (cost, line)
        elif line not in matches and cost < 0.011:
            raise CourtsideError(
                f"{places[line]}: line {taken[number][1]} corrects the same play. Keep one of them."
            )
    return matches
