"""The facts in English that came from outside: a user's words, or a research model's."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from courtside.basketball.actions import Action, Facts, Outcome
from courtside.basketball.commentary import describe, phrases
from courtside.basketball.events import Event, Play

log = logging.getLogger(__name__)

_KINDS = {
    Action.FREE_THROW: r"free throws?|foul shots?",
    Action.DUNK: r"dunk(?:s|ed|ing)?|slam(?:s|med)?",
    Action.LAYUP: r"lay ?(?:up|in)s?|lays|laid|laying|finger roll",
    Action.JUMP_SHOT: r"jump ?shots?|jumpers?|(?:three|3) ?(?:pointers?|point shot|pt|ptr)"
    r"|(?:a|the|corner|deep|open) (?:three|3)(?! (?:points?|on|seconds?|foot|man)\b)",
}
_SHOT = "|".join(_KINDS.values()) + r"|shots?|hook|floater|fadeaway|putback|tip in|field goal"
_ACTIONS = {
    Action.SHOT: rf"{_SHOT}|shoots?|shooting|scor(?:es|ed)|to score|(?:a|makes the) basket"
    r"|(?:puts|tips) the \w+ (?:back )?in",
    Action.STEAL: r"steals?|stealing|stolen?|intercept\w*",
    Action.REBOUND: r"rebound(?:s|ed|ing)?",
    Action.PASS: r"pass(?:es|ed|ing)?|inbounds?|hands (?:off|it|the ball)",
    Action.DRIBBLE: r"dribbl(?:e|es|ed|ing)|drives?|driving|drove",
}
"""Of several, the first is the main one: a drive or a pass only leads up to a shot."""
_ACTION = "|".join(_ACTIONS.values())
_WORD = r"(?:(?!(?:and|but|then|he|she|they|pass|move|cut|room|way|attempt|rim|iron|of)\b)[\w']+ )"
_NOT = r"(?:not|never|cannot|\w+n't|fails? to|failed to|unable to|almost|nearly)"
_SCORES = (
    rf"scor(?:es?|ed|ing)|(?:makes?|made|hits?|sinks?|sank|drains?|nails?|buries|converts?"
    rf"|knocks down|good!|successful) {_WORD}{{0,7}}?(?:{_SHOT}|basket)"
    rf"|(?:makes?|made|sinks?|drains?) it|(?:is|was|it's|{_SHOT}):? (?:good|made)"
    r"|(?:goes|go|went|falls?|drops?|lays|laid|tips|banks|puts) (?:it |the \w+ )?(?:back )?in"
    r"(?! (?:for|to|front)\b)"
)
_MISSES = (
    r"miss(?:es|ed|ing)?|block(?:s|ed)(?! out)|no good|air ?ball|(?:rims|rolls|bounces) out"
    rf"|{_NOT} (?:{_SCORES}|good|go|fall|make)"
)
_NOT_DONE = (
    r"shot clock|(?:free throw|(?:three|3) ?(?:point|pt)) (?:line|arc|circle|lane)"
    rf"|shooting (?:foul|guard)|passing lane|(?:shot|pass) fake|passes up {_WORD}{{0,2}}(?:{_SHOT})"
    rf"|(?:fakes?|faking|(?:looks?|looking) (?:to|for)|instead of|without|catches|receives|gets"
    rf"(?= (?:an?|the) (?:\w+ )?pass)) {_WORD}{{0,3}}?(?:{_ACTION})"
    rf"|{_NOT} (?:miss\w*|shoot|pass|dribble|take an? \w+)|tr(?:ies|ying) (?:to|for a) steal"
)
_ANOTHER_PLAY = (
    rf"(?:after|following|rebound(?:s|ed)?(?= (?:an?|the|his|her|of|\w+'s) ))"
    rf" (?:he |she )?{_WORD}*?(?:{_ACTION}|miss(?:es|ed)?(?=\W*$)|miss)"
    rf"(?: (?:{_SHOT}))*(?: (?:is|was) \w+)?"
    rf"|(?:off|on|from|back|in) {_WORD}{{1,3}}?(?:miss|(?:missed|blocked|made) {_WORD}{{0,2}}?"
    rf"(?:{_SHOT}))(?: (?:{_SHOT}))*"
    rf"|pass(?:es|ed)? (?:[\w',]+ (?<! and )(?<! then ))*?(?:who|for) .*"
)
"""What led up to the play, and what the receiver of a pass does. Only the first word is kept."""
_BRACKETS = r"\((?:[^()]|\([^()]*\))*\)"
_COLOURS = "white|grey|gray|black|red|orange|yellow|green|blue|purple|pink"
_LONGEST_CHARACTERS = 500


def read_facts(sentence: str) -> Facts:
    """The main action of a sentence. A kind of shot or an outcome that is unclear is left out."""
    text = sentence[:_LONGEST_CHARACTERS].lower().replace("\u2019", "'")
    # Leagues' play-by-play puts these two facts in brackets, and otherwise only names and counts.
    text = re.sub(r"\(\d+ pts\)", "is good", text)
    text = re.sub(r"\([^()]*\b(?:steals\)|steal by)", "steals (", text)
    text = " ".join(re.sub(rf"{_BRACKETS}|[-_]", " ", text).split())
    text = re.sub(rf"\b(?:{_NOT_DONE})\b", ",", text)
    text = re.sub(rf"\b(?:{_ANOTHER_PLAY})\b", lambda match: f"{match[0].split()[0]} ,", text)

    def says(pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", text))

    action = next((action for action, pattern in _ACTIONS.items() if says(pattern)), None)
    missed = says(_MISSES)
    kinds = [kind for kind, pattern in _KINDS.items() if says(pattern)]
    bare = says(r"misses(?: it)?(?=\W*$)|(?:makes|sinks|drains|tips|banks|puts) it(?: in|(?=\W*$))")
    if action is not Action.SHOT and not bare:
        return Facts(action)
    text = re.sub(rf"\b(?:{_MISSES}|to (?:score|make|hit|sink))\b", ",", text)
    outcome = None if says(_SCORES) == missed else Outcome.MISSED if missed else Outcome.MADE
    return Facts(kinds[0] if len(kinds) == 1 else Action.SHOT, outcome)


def agrees(sentence: str, facts: Facts) -> bool:
    """Whether a sentence claims nothing but these facts. It may claim less."""
    action, outcome = read_facts(sentence)
    allowed = None, facts.action, facts.action and facts.action.family
    return action in allowed and outcome in (None, facts.outcome)


def as_play(event: Event) -> Play:
    """Fields win. The sentence is read only where no action is stated."""
    play = event if isinstance(event, Play) else Play(**vars(event))
    action, outcome = play.facts if play.action else read_facts(play.sentence)
    action, outcome = action or (Action.SHOT if play.outcome else None), play.outcome or outcome
    is_shot = action and action.family is Action.SHOT
    return replace(play, action=action, outcome=outcome if is_shot else None)


def reconcile(events: Sequence[Event]) -> tuple[Event, ...]:
    """For training: a play's sentence loses its team, and gives way to fields that it denies."""
    teams = {event.team for event in events if isinstance(event, Play) and event.team}

    def reconciled(play: Play) -> Play:
        sentence = _without_teams(play.sentence, teams)
        if not agrees(sentence, play.facts):
            sentence = describe(phrases(play.facts)[0])
            log.warning('"%s" denies its columns, and is learned as "%s"', play.sentence, sentence)
        return replace(play, sentence=sentence)

    return tuple(reconciled(as_play(e)) if isinstance(e, Play) else e for e in events)


def without_kits(sentence: str) -> str:
    return re.sub(rf"(?i) in (?:an? )?(?:{_COLOURS})\b(?: (?:jersey|shirt|kit))?", "", sentence)


def _without_teams(sentence: str, teams: Iterable[str]) -> str:
    names = sorted(teams, key=lambda team: (-len(team), team))
    for team in names:
        sentence = sentence.replace(f"({team})", "()")
    sentence = re.sub(rf" ?{_BRACKETS}", "", sentence)
    # A short name such as "A", or a kit such as "dark", is also an ordinary word.
    for team in (re.escape(name) for name in names if len(name) > 2 and not name.islower()):
        sentence = re.sub(rf" (?:for|of|from) (?:the )?{team}\b|\b{team} (?=player)", "", sentence)
        sentence = re.sub(rf"\b{team}\b", "team", sentence)
    return sentence
