// The index: all videos, and a search over all plays. `Search` in selection.py does the same.
"use strict";

const AT_ONCE = 60;
const plain = (text) => text.normalize("NFD").replace(/\p{Mn}/gu, "").toLowerCase();
const form = $("#filters");
const videos = JSON.parse($("#data").textContent);
const plays = videos.flatMap((video) =>
  video.plays.map(([start, sentence, facts, action, family, outcome, team, number, name, points]) => {
    const text = plain(`${sentence} ${video.name} ${facts}`);
    const player = name ?? number;
    return { video, start, sentence, action, family, outcome, team, number, name, player, points: points && `${points}`, text };
  }),
);

const quoted = (text) => (/^[\w.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
const pageOf = (video, state) => `${video.page}#${new URLSearchParams({ video: video.id, ...state })}`;

function playRow({ video, start, sentence, outcome }) {
  const link = element(
    "a",
    { href: pageOf(video, { t: start }) },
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
    video.page ? { href: pageOf(video) } : {},
    video.poster && element("img", { src: video.poster, loading: "lazy", alt: "" }),
    element("strong", {}, video.name),
    element("small", {}, facts.filter(Boolean).join(" · ")),
    status && element("span", { className: "tag missed" }, status),
    video.notes.length > 0 && element("small", { className: "note", title: video.notes.join("\n") }, video.notes[0]),
  );
  return element("li", {}, card);
}

// Only the first rows are drawn, so that a season is as quick as a game.
function show(id, heading, items, row) {
  const [title, list, more] = ["h2", "ul", ".more"].map((part) => $(`#${id} ${part}`));
  const grow = (length) => {
    list.append(...items.slice(list.children.length, length).map(row));
    more.hidden = list.children.length === items.length;
  };
  title.textContent = heading;
  list.replaceChildren();
  more.onclick = () => {
    grow(list.children.length + AT_ONCE);
    setAddress({ [id]: list.children.length });
  };
  grow(Number(address()[id]) || AT_ONCE);
}

const isPlayer = (play, player) =>
  /^\d+$/.test(player) ? player === play.number : plain(play.name ?? "").includes(plain(player));

function update() {
  const stated = [...new FormData(form)].filter(([, value]) => value.trim());
  const { search = "", ...filters } = Object.fromEntries(stated);
  const { action, player, ...exact } = filters;
  const words = plain(search).split(/\s+/);
  const matches = plays.filter(
    (play) =>
      (!action || action === play.action || action === play.family) &&
      (!player || isPlayer(play, player)) &&
      Object.entries(exact).every(([name, value]) => play[name] === value) &&
      words.every((word) => play.text.includes(word)),
  );
  const withPlays = new Set(matches.map((play) => play.video));
  const named = (video) => !Object.keys(filters).length && words.every((w) => plain(video.name).includes(w));
  const shown = videos.filter((video) => withPlays.has(video) || named(video));
  shown.sort((a, b) => (a.status === "ok") - (b.status === "ok"));
  const skipped = shown.filter((video) => video.status === "broken").length;
  show("plays", counted(matches.length, "play"), matches, playRow);
  show("videos", counted(shown.length, "video") + (skipped ? `, ${skipped} skipped` : ""), shown, videoCard);
  const options = stated.map(([name, value]) => ` --${name}=${quoted(value)}`).join("");
  $("#command").textContent = `courtside export . -o plays.csv${options}`;
  document.body.classList.toggle("searching", stated.length > 0);
}

function readAddress() {
  for (const field of form.elements) {
    const wanted = address()[field.name] ?? "";
    if (field.options) {
      const known = plays.flatMap((play) => [play[field.name], field.name === "action" && play.family]);
      const values = [...new Set([...known, wanted])].filter(Boolean);
      values.sort(new Intl.Collator("en", { numeric: true }).compare);
      const label = (value) => (field.name === "action" ? value.replace("_", " ") : value);
      field.replaceChildren(field.options[0], ...values.map((value) => new Option(label(value), value)));
      field.hidden = !values.length;
    }
    field.value = wanted;
  }
  update();
}

form.addEventListener("input", () => {
  setAddress({ ...Object.fromEntries(new FormData(form)), plays: "", videos: "" });
  update();
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", readAddress);
readAddress();
