// The box score, the shot chart and the score over time. Each figure and mark plays its clips.
"use strict";

const teamClass = (label) => `team${game.teams.findIndex((team) => team.label === label)}`;
const titled = (text) => text[0].toUpperCase() + text.slice(1);
const teamTitle = (label) => (label === "unknown" ? "Team not known" : titled(label));
const playerTitle = ({ key, name }) =>
  key === "unknown" ? "Not known" : /^\d+$/.test(key) ? `#${key} ${name ?? ""}`.trim() : key;

const COLUMNS = [
  ["PTS", "Points", "points"],
  ["FG", "Field goals", "made", "attempts"],
  ["3PT", "Threes", "threes_made", "threes_attempts"],
  ["FT", "Free throws", "free_throws_made", "free_throws_attempts"],
  ["OR", "Offensive rebounds", "offensive_rebounds"],
  ["DR", "Defensive rebounds", "defensive_rebounds"],
  ["REB", "Rebounds", "rebounds"],
  ["AST", "Assists", "assists"],
  ["STL", "Steals", "steals"],
  ["TO", "Turnovers", "turnovers"],
];

function figure(row, name, title) {
  const indexes = row.plays[name] ?? [];
  const value = name === "points" ? row.points : indexes.length;
  if (!indexes.length) return element("span", { className: value ? "" : "zero" }, value);
  const watch = () => player.playReel(indexes.map((index) => game.plays[index]), title);
  return button(value, watch, { className: "figure", ariaLabel: `${title}: ${value}` });
}

function boxTable(team, rows) {
  const head = COLUMNS.map(([short, title]) => element("th", { scope: "col" }, element("abbr", { title }, short)));
  const body = rows.map(([label, row]) => {
    const cells = COLUMNS.map(([, title, name, attempts]) => {
      const about = `${label.textContent ?? teamTitle(team)}, ${title.toLowerCase()}`;
      const rest = attempts ? ["/", figure(row, attempts, `${about} tried`)] : [];
      return element("td", {}, figure(row, name, attempts ? `${about} made` : about), rest);
    });
    return element("tr", { className: row.key ? "" : "total" }, element("th", { scope: "row" }, label), cells);
  });
  const corner = element("th", { className: `team ${teamClass(team)}` }, teamTitle(team));
  const table = element("table", {}, element("thead", {}, element("tr", {}, corner, head)), element("tbody", {}, body));
  return element("div", { className: "table" }, table);
}

function pressable(mark, label, action) {
  mark.append(shape("title", {}, label));
  Object.entries({ tabindex: 0, role: "button", "aria-label": label }).forEach((pair) => mark.setAttribute(...pair));
  mark.onclick = action;
  mark.onkeydown = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), action());
  return mark;
}

// With `half`, the basket is at the top, and the shooter's left is on the left.
function drawCourt(half, marks, court = game.court) {
  const [length, width] = court.size;
  const lines = court.lines.map((points) => shape("polyline", { points: points.join(" ") }));
  const rims = court.baskets.map(([cx, cy]) => shape("circle", { cx, cy, r: 0.23 }));
  const floor = shape("g", { transform: half ? `matrix(0 1 -1 0 ${width} 0)` : "" }, shape("g", { class: "lines" }, lines, rims), marks);
  return shape("svg", { class: "court", viewBox: `-0.4 -0.4 ${(half ? width : length) + 0.8} ${half ? length / 2 - 1 : width + 0.8}` }, floor);
}

function shotChart(shots) {
  const [length, width] = game.court.size;
  const placed = shots.filter((shot) => shot.position && shot.points !== 1);
  const marks = placed.map((shot) => {
    const [x, y] = shot.position[0] > length / 2 ? [length - shot.position[0], width - shot.position[1]] : shot.position;
    const cross = shot.outcome === "missed" && shape("path", { d: "M-.2-.2.2.2M-.2.2.2-.2" });
    const mark = shape("g", { class: `mark ${shot.outcome}`, transform: `translate(${x} ${y})` }, shape("circle", { r: 0.27 }), cross);
    return pressable(mark, shot.sentence, () => player.playReel([shot], "Shot"));
  });
  const unplaced = shots.filter((shot) => !shot.position && shot.points !== 1);
  const watch = (label, plays) => plays.length > 0 && button(`${label} (${plays.length})`, () => player.playReel(plays, label));
  const having = (outcome) => shots.filter((shot) => shot.outcome === outcome);
  const reels = [watch("● Made", having("made")), watch("✕ Missed", having("missed")), watch("○ Outcome not known", having()), watch("Place not known", unplaced)];
  return element("figure", {}, drawCourt(true, marks), element("figcaption", { className: "bar" }, reels));
}

function scoreLine() {
  if (game.line.length < 2) return "";
  const last = game.videos.at(-1);
  const [seconds, scores] = [last.offset + last.start + last.duration, game.line.flatMap(([, score]) => score)];
  const [least, most] = [Math.min(...scores), Math.max(...scores)];
  const x = (time) => 4 + (450 * time) / seconds;
  const y = (points) => 112 - (100 * (points - least)) / (most - least);
  const sides = [0, 1].map((side) => {
    const steps = game.line.map(([time, score]) => `H${x(time)}V${y(score[side])}`);
    const [start, final] = [game.line[0], game.line.at(-1)[1]];
    const marks = game.line.flatMap(([time, score], n) => {
      if (!n || score[side] === game.line[n - 1][1][side]) return [];
      const video = game.videos.findLast(({ offset, start }) => offset + start <= time);
      const clip = { video: video.id, start: time - video.offset - (game.has_scoreboard ? 5 : 1), end: time - video.offset };
      const mark = shape("circle", { cx: x(time), cy: y(score[side]), r: 3.5 });
      return pressable(mark, score.join("-"), () => player.playReel([clip], score.join("-")));
    });
    const label = shape("text", { x: 460, y: y(final[side]) + (final[side] > final[1 - side] || (side && final[0] === final[1]) ? -2 : 11) }, `${final[side]}`);
    const path = shape("path", { d: `M${x(start[0])} ${y(start[1][side])}${steps.join("")}H454` });
    return shape("g", { class: game.is_linked ? `team${side}` : "team-1" }, path, marks, label);
  });
  const source = game.has_scoreboard ? "from the scoreboard" : "counted from the plays";
  return element("figure", {}, shape("svg", { class: "line", viewBox: "0 -4 490 132" }, sides), element("figcaption", { className: "faint" }, `The score from ${game.line[0][1].join("-")} to ${game.line.at(-1)[1].join("-")}, ${source}`));
}
