// The keys, and their list.
"use strict";

const focusOn = (control) => () => inTurn(() => (control.focus(), control.select?.()));
const skip = (seconds) => () => player.seek(player.shown().id, player.now() + seconds);

function otherTeam(play) {
  const labels = game.teams.map(({ label }) => label);
  if (play.team) return { team: labels[(labels.indexOf(play.team) + 1) % labels.length], number: "" };
  return { team: game.plays[game.plays.indexOf(play) - 1]?.team ?? labels[0] ?? "" };
}

const KEYS = [
  ["n", "The next play to check", commands.doubt],
  ["c", "This play is right: go to the next to check", commands.confirm],
  ["j", "The next play", () => inTurn(() => step(1))],
  ["k", "The play before", () => inTurn(() => step(-1))],
  ["r", "Watch this play again", () => inTurn(() => choose(chosenPlay()))],
  ["m", "Made", () => change({ outcome: "made" })],
  ["x", "Missed", () => change({ outcome: "missed" })],
  ...[1, 2, 3].map((points) => [`${points}`, `Worth ${points}`, () => change({ points })]),
  ["t", "The other team", () => change(otherTeam)],
  ["p", "The player's number", focusOn(fields.number)],
  ["w", "The player's name", focusOn(fields.player)],
  ["a", "The action", focusOn(fields.action)],
  ["l", "The place: arrow keys, then Enter", focusOn($("#place"))],
  ["[", "Start at the playhead", () => change({ start: playhead() })],
  ["]", "End at the playhead", () => change({ end: playhead() })],
  ["i", "Add a play at the playhead", commands.add],
  ["Delete", "Delete this play", commands.remove],
  ["z", "Undo", commands.undo],
  [" ", "Play or pause", () => (player.video.paused ? player.video.play().catch(() => {}) : player.video.pause())],
  ["ArrowLeft", "A second back", skip(-1)],
  ["ArrowRight", "A second on", skip(1)],
  ["g", "Teams and rosters", commands.teams],
  ["?", "This list", (commands.keys = () => openDialog("keys"))],
];
const LABELS = { " ": "Space", ArrowLeft: "←", ArrowRight: "→" };

$("#keys dl").append(...KEYS.flatMap(([key, about]) => [element("dt", {}, LABELS[key] ?? key), element("dd", {}, about)]));

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isUndo = key === "z" && !event.shiftKey;
  if ($("dialog[open]") || ((event.ctrlKey || event.metaKey) && !event.altKey && !isUndo)) return;
  if (target.matches("input:not([type=checkbox]), select, textarea")) {
    if (key === "Escape" || (key === "Enter" && target.closest("#fields"))) event.preventDefault(), target.blur();
    return;
  }
  if (key === "Escape") return target.blur();
  if ((key in LABELS && target.matches("video")) || (key === " " && target.matches("button, input, summary, [role=button]"))) return;
  const action = KEYS.find(([name]) => name === (key === "Backspace" ? "Delete" : key))?.[2];
  if (action) event.preventDefault(), action();
});
