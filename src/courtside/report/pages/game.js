// The page of a game or a video: its views, and the address that says which is open.
"use strict";

const BLOCK_ROWS = 50;
const rowOf = new Map(); // From a play as JSON to its row, so that an edit redraws only what it changes.
let rowsByPlay = new Map();
const hasClock = 2 * game.plays.filter((play) => play.clock !== undefined).length > game.plays.length;
const KIT_COLOURS = {
  white: "#a9adb3", grey: "#7d838c", black: "var(--ink)", red: "#d63a30", orange: "#e57a12",
  yellow: "#cfa600", green: "#2a9455", blue: "#3579d1", purple: "#8b54c9", pink: "#de5fa2",
};

function openPlay(play) {
  player.open(play.video ?? player.shown().id, play.start);
  dispatchEvent(new CustomEvent("playopened", { detail: play }));
}

function playRow(play) {
  const when = play.clock !== undefined ? clock(Math.ceil(play.clock)) : hasClock && play.video ? "–" : clock(play.start);
  return element(
    "button",
    { type: "button", className: teamClass(play.team), onclick: () => openPlay(play) },
    element("time", { title: play.clock === undefined ? "In the video" : "On the game clock" }, when),
    element("span", { className: "sentence" }, play.sentence),
    play.source === "corrected" && element("span", { className: "tag", title: "Checked" }, "✓"),
    play.outcome && element("span", { className: `tag ${play.outcome}` }, play.outcome === "made" && play.points ? `+${play.points}` : play.outcome),
  );
}

function drawPlays() {
  let [period, video] = [];
  rowsByPlay = new Map();
  const used = new Set();
  const rows = game.plays.flatMap((play) => {
    let text = JSON.stringify(play) + teamClass(play.team);
    while (used.has(text)) text += " ";
    used.add(text);
    if (!rowOf.has(text)) rowOf.set(text, playRow(play));
    rowsByPlay.set(play, rowOf.get(text));
    const headings = [];
    if (play.period && play.period !== period) headings.push((period = play.period) > 4 ? `Overtime ${period - 4}` : `Period ${period}`);
    if (game.videos.length > 1 && play.video !== video) headings.push(game.videos.find(({ id }) => id === (video = play.video)).name);
    return [...(headings.length ? [element("h2", {}, headings.join(" · "))] : []), rowOf.get(text)];
  });
  if (!rows.length) rows.push(element("p", { className: "faint" }, "No plays were found."));
  // The browser lays out only the blocks that are in view.
  const list = $("#plays");
  const count = Math.ceil(rows.length / BLOCK_ROWS);
  while (list.children.length > count) list.lastChild.remove();
  for (let number = 0; number < count; number++) {
    const block = list.children[number] ?? list.appendChild(element("div", { className: "block" }));
    const wanted = rows.slice(number * BLOCK_ROWS, (number + 1) * BLOCK_ROWS);
    const isSame = wanted.length === block.children.length && wanted.every((row, n) => row === block.children[n]);
    if (!isSame) block.replaceChildren(...wanted);
  }
}

function drawBox() {
  const link = (team, row) => element("a", { href: `#${new URLSearchParams({ view: "players", team, player: row.key })}` }, playerTitle(row));
  const tables = game.box.flatMap(({ team, total, players }) => {
    const caveats = Object.entries({ shots_of_unknown_outcome: "Shots left out, with no known outcome", baskets_of_unknown_value: "Baskets counted as two, which may be threes" });
    return [
      boxTable(team, [...players.map((row) => [link(team, row), row]), ["Total", total]]),
      game.disagreements.some((gap) => gap.is_unseen && (gap.team ?? "unknown") === team) ? element("p", { className: "faint" }, "Some of these points have no play: they were scored while no scoreboard showed.") : "",
      ...caveats.filter(([name]) => total.plays[name]).map(([name, text]) => element("p", { className: "faint" }, `${text}: `, figure(total, name, text))),
    ];
  });
  $("#box").replaceChildren(...(tables.length ? tables : [element("p", { className: "faint" }, "There is nothing to count.")]));
  $("#line").replaceChildren(scoreLine());
}

const playsOf = (team) => game.plays.filter((play) => (play.team ?? "unknown") === team);

function drawShots() {
  const charts = game.box.map(({ team }) => [team, playsOf(team).filter((play) => play.shot)]).filter(([, shots]) => shots.length);
  const chart = ([team, shots]) => element("div", {}, element("h2", { className: `team ${teamClass(team)}` }, teamTitle(team)), shotChart(shots));
  $("#shots").replaceChildren(...(charts.length ? charts.map(chart) : [element("p", { className: "faint" }, "No shots were found.")]));
}

const isBy = (key) => (play) => (play.number ?? play.player ?? "unknown") === key;

function drawPlayers() {
  const all = game.box.flatMap(({ team, players }) => players.map((row) => ({ team, row })));
  const chosen = all.find(({ team, row }) => team === address().team && row.key === address().player) ?? all[0];
  if (!chosen) return $("#players").replaceChildren(element("p", { className: "faint" }, "No player is known."));
  const { team, row } = chosen;
  setAddress({ team, player: row.key });
  const choose = ({ target }) => {
    setAddress({ team: all[target.value].team, player: all[target.value].row.key });
    drawPlayers();
    $("#players select").focus();
  };
  const options = all.map((each, n) => new Option(`${teamTitle(each.team)}: ${playerTitle(each.row)}`, n, false, each === chosen));
  const plays = playsOf(team).filter(isBy(row.key));
  $("#players").replaceChildren(
    element("div", { className: "bar" }, element("select", { ariaLabel: "Player", onchange: choose }, options), button("Watch all", () => player.playReel(plays, playerTitle(row)))),
    boxTable(team, [[element("span", {}, playerTitle(row)), row]]),
    shotChart(plays.filter((play) => play.shot)),
    element("div", { className: "plays" }, plays.map(playRow)),
  );
  dispatchEvent(new CustomEvent("playerdrawn", { detail: { team, row, plays } }));
}

function drawHeading() {
  game.teams.forEach(({ kit }, side) => document.body.style.setProperty(side ? "--second" : "--first", KIT_COLOURS[kit] ?? null));
  const result = game.box.filter(({ team, total }) => team !== "unknown" || total.points).map(({ team, total }) => element("span", { className: `team ${teamClass(team)}` }, `${teamTitle(team)} `, element("b", {}, figure(total, "points", `${teamTitle(team)}, points`))));
  $("#result")?.replaceChildren(...result);
  const isPart = game.line[0][1].some(Boolean) || game.videos.some(({ edits }) => edits.length);
  if (isPart) $("#result")?.prepend(element("small", {}, "Scored in this footage"));
  const notes = game.videos.flatMap(({ name, notes }) => notes.map((note) => (game.videos.length > 1 ? `${name}: ${note}` : note)));
  $("#notes").hidden = !notes.length;
  $("#notes summary").textContent = counted(notes.length, "note");
  $("#notes ul").replaceChildren(...notes.map((note) => element("li", {}, note)));
}

const VIEWS = { plays: drawPlays, box: drawBox, shots: drawShots, players: drawPlayers };

function drawPage() {
  const view = Object.hasOwn(VIEWS, address().view) ? address().view : "plays";
  for (const panel of document.querySelectorAll("[data-view]")) panel.hidden = panel.dataset.view !== view;
  for (const tab of document.querySelectorAll("#tabs a")) tab.ariaCurrent = tab.hash === `#view=${view}` ? "page" : null;
  drawHeading();
  VIEWS[view]();
  player.tick();
}

function readAddress() {
  const { video, t } = address();
  const id = game.videos.find(({ id }) => id === video)?.id ?? player.shown()?.id ?? game.videos[0].id;
  if (t >= 0) player.open(id, Number(t));
  else player.load(id);
  drawPage();
}

const isEditingOnAPhone = () => $("#editor") && matchMedia("(max-width: 900px)").matches;

// The list follows the video, unless the pointer is on it.
function follow() {
  const [old, row] = [$("#plays .now"), rowsByPlay.get(player.current())];
  if (row === (old ?? undefined)) return;
  old?.classList.remove("now");
  row?.classList.add("now");
  if (row && !(player.video.played.length && $("#record").matches(":hover")) && !isEditingOnAPhone()) row.scrollIntoView({ block: "nearest" });
}

addEventListener("tick", follow);
addEventListener("hashchange", readAddress);
addEventListener("videochange", () => {
  const { annotated } = player.shown();
  $("#annotated").hidden = !annotated.length;
  $("#annotated .plays").replaceChildren(...annotated.map(playRow));
});
$("#tabs").addEventListener("click", (event) => {
  if (!event.target.hash) return;
  event.preventDefault();
  setAddress({ view: new URLSearchParams(event.target.hash.slice(1)).get("view") });
  $("#record").scrollTop = 0;
  $("#plays .now")?.classList.remove("now");
  drawPage();
});
addEventListener("beforeprint", () => [drawBox, drawShots].forEach((draw) => draw()));
$("#print").onclick = () => print();
$("#notes").open = !game.plays.length;
readAddress();
