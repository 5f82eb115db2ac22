// The index: all videos, and a search over all plays. `Search` in selection.py does the same.
"use strict";

const AT_ONCE = 60;
const form = document.getElementById("filters");
const videos = JSON.parse(document.getElementById("data").textContent);
const plays = videos.flatMap((video) =>
  video.plays.map(([start, sentence, action, family, outcome, team]) => {
    const text = `${sentence} ${video.name}`.toLowerCase();
    return { video, start, sentence, action, family, outcome, team, text };
  }),
);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(rest)}`;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const quoted = (text) => (/^[\w.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function playRow({ video, start, sentence, outcome }) {
  const link = element(
    "a",
    { href: `${video.page}#t=${start}` },
    element("time", {}, clock(start)),
    element("span", { className: "sentence" }, sentence, element("small", {}, video.name)),
    outcome && element("span", { className: `tag ${outcome}` }, outcome),
  );
  return element("li", {}, link);
}

function videoCard(video) {
  const count = video.page ? counted(video.plays.length, "play") : "not captioned";
  const facts = video.status === "broken" ? [] : [clock(Math.round(video.duration)), count, video.split];
  const status = { broken: "skipped", partial: "used in part" }[video.status];
  const card = element(
    video.page ? "a" : "div",
    video.page ? { href: video.page } : {},
    video.poster && element("img", { src: video.poster, loading: "lazy", alt: "" }),
    element("strong", {}, video.name),
    element("small", {}, facts.filter(Boolean).join(" · ")),
    status && element("span", { className: "tag missed" }, status),
    ...video.notes.map((note) => element("small", { className: "note" }, note)),
  );
  return element("li", {}, card);
}

// Only the first rows are drawn, so that a season is as quick as a game.
function show(id, heading, items, row) {
  const [title, list, more] = ["h2", "ul", ".more"].map((part) => document.querySelector(`#${id} ${part}`));
  title.textContent = heading;
  list.replaceChildren();
  more.onclick = () => {
    list.append(...items.slice(list.children.length, list.children.length + AT_ONCE).map(row));
    more.hidden = list.children.length === items.length;
  };
  more.onclick();
}

function update() {
  const stated = [...new FormData(form)].filter(([, value]) => value.trim());
  const { search = "", action, outcome, team } = Object.fromEntries(stated);
  const words = search.toLowerCase().split(/\s+/);
  const matches = plays.filter(
    (play) =>
      (!action || action === play.action || action === play.family) &&
      (!outcome || outcome === play.outcome) &&
      (!team || team === play.team) &&
      words.every((word) => play.text.includes(word)),
  );
  const withPlays = new Set(matches.map((play) => play.video));
  const named = (video) => !(action || outcome || team) && words.every((w) => video.name.toLowerCase().includes(w));
  const shown = videos.filter((video) => withPlays.has(video) || named(video));
  shown.sort((a, b) => (a.status === "ok") - (b.status === "ok"));
  const skipped = shown.filter((video) => video.status === "broken").length;
  show("plays", counted(matches.length, "play"), matches, playRow);
  show("videos", counted(shown.length, "video") + (skipped ? `, ${skipped} skipped` : ""), shown, videoCard);
  const options = stated.map(([name, value]) => ` --${name}=${quoted(value)}`).join("");
  document.getElementById("command").textContent = `courtside export . -o plays.csv${options}`;
  document.body.classList.toggle("searching", stated.length > 0);
  history.replaceState(null, "", `#${new URLSearchParams(stated)}`);
}

for (const [name, keys] of Object.entries({ action: ["family", "action"], outcome: ["outcome"], team: ["team"] })) {
  const values = [...new Set(keys.flatMap((key) => plays.map((play) => play[key])))].filter(Boolean).sort();
  const label = (value) => (name === "action" ? value.replace("_", " ") : value);
  form.elements[name].append(...values.map((value) => new Option(label(value), value)));
  form.elements[name].hidden = !values.length;
}
for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
  if (form.elements.namedItem(name)) form.elements[name].value = value;
}
form.addEventListener("input", update);
form.addEventListener("submit", (event) => event.preventDefault());
update();
