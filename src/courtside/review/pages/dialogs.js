// Naming the teams, and marking the rim or the court for a fixed camera.
"use strict";

const KITS = ["", "white", "grey", "black", "red", "orange", "yellow", "green", "blue", "purple", "pink"];

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector("[name=cancel]").onclick = () => dialog.close();
}

function openDialog(id) {
  $(`#${id} .note`)?.replaceChildren();
  player.video.pause();
  $(`#${id}`).showModal();
}

commands.teams = () => {
  const side = ({ label = null, kit, roster = {} }, number) => {
    const lines = Object.entries(roster).map((entry) => entry.join(" "));
    const team = element(
      "div",
      {},
      element("label", {}, `Team ${number + 1}`, element("input", { value: label ? titled(label) : "", required: true })),
      element("label", {}, "Kit", element("select", {}, KITS.map((colour) => new Option(colour || "?", colour, false, colour === kit)))),
      element("label", {}, "Roster", element("textarea", { rows: 9, value: lines.join("\n"), placeholder: "23 Ada Stone\n7 Kim Reed" })),
    );
    return Object.assign(team, { label });
  };
  $(".sides").replaceChildren(...[0, 1].map((number) => side(game.teams[number] ?? {}, number)));
  $("#one-game").hidden = review.has_file;
  openDialog("teams");
};

$("#teams form").onsubmit = async (event) => {
  event.preventDefault();
  const teams = [...$(".sides").children].map((side) => {
    const [name, kit, roster] = [...side.querySelectorAll("input, select, textarea")].map(({ value }) => value.trim());
    const lines = roster.split("\n").filter((line) => line.trim());
    return { label: side.label, name, kit: kit || null, roster: lines.map((line) => line.trim().match(/^([^\s,;]*)[\s,;]*(.*)/).slice(1)) };
  });
  try {
    $("#teams .note").textContent = "Saving…";
    take(await ask(`games/${game.id}/teams`, teams));
    review.has_file = true;
    $("#teams").close();
  } catch (error) {
    $("#teams .note").textContent = error.message;
  }
};

(() => {
  const POINTS = 4;
  const [picture, plan] = $("#camera .pair").children;
  const pen = picture.getContext("2d");
  const kind = $("#camera select");
  const court = () => review.courts[kind.selectedIndex];
  let mode, marks, corner, cursor;

  // The ends of the straight lines: what can be pointed at exactly.
  function corners() {
    const ends = court().lines.filter((path) => path.length === 2).flat();
    return [...new Map(ends.map((place) => [`${place}`, place])).values()].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  }

  function draw() {
    const { videoWidth: width, videoHeight: height } = player.video;
    Object.assign(picture, { width, height });
    pen.drawImage(player.video, 0, 0);
    Object.assign(pen, { strokeStyle: "#ff3cc8", lineWidth: width / 400 });
    for (const [x, y] of [...marks, ...(cursor ? [cursor] : [])]) pen.strokeRect((x - 0.006) * width, y * height - 0.006 * width, 0.012 * width, 0.012 * width);
    const dot = ([cx, cy], n) => shape("circle", { cx, cy, r: n === corner ? 0.7 : 0.35, class: n === corner ? "spot" : "corner" });
    plan.replaceChildren(drawCourt(false, corners().map(dot), court()));
    plan.hidden = mode !== "points";
    const steps = {
      rim: "Click the middle of the ring.",
      points: `Point ${marks.length + 1} of ${POINTS}: choose a corner on the plan, then click it in the picture. The far sideline is the plan's top.`,
    };
    $("#camera [role=status]").textContent = steps[mode] ?? "";
  }

  async function save(camera) {
    try {
      await ask("camera", camera);
      $("#camera").close();
    } catch (error) {
      $("#camera .note").textContent = error.message;
      begin(mode);
    }
  }

  function mark(point) {
    const rounded = point.map((share) => Number(share.toFixed(4)));
    if (mode === "rim") return save({ rim: rounded });
    if (mode !== "points") return;
    marks.push([...rounded, ...corners()[corner]]);
    if (marks.length === POINTS) return save({ points: marks });
    draw();
    plan.focus();
  }

  function begin(newMode) {
    [mode, marks, corner, cursor] = [newMode, [], 0, null];
    draw();
    if (mode) (mode === "rim" ? picture : plan).focus();
  }

  picture.onclick = ({ offsetX, offsetY }) => {
    const scale = Math.min(picture.clientWidth / picture.width, picture.clientHeight / picture.height);
    mark([0.5 + (offsetX - picture.clientWidth / 2) / scale / picture.width, 0.5 + (offsetY - picture.clientHeight / 2) / scale / picture.height]);
  };
  picture.onkeydown = (event) => {
    cursor ??= [0.5, 0.5];
    if (event.key === "Enter") return mark(cursor);
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    cursor = cursor.map((share, axis) => share + ARROWS[event.key][axis] * (event.shiftKey ? 0.05 : 0.002));
    draw();
  };
  plan.onclick = (event) => {
    const [x, y] = courtPoint(event);
    const apart = corners().map(([cx, cy]) => Math.hypot(cx - x, cy - y));
    corner = apart.indexOf(Math.min(...apart));
    draw();
  };
  plan.onkeydown = (event) => {
    if (event.key === "Enter") return event.preventDefault(), picture.focus();
    if (!ARROWS[event.key]) return;
    corner = (corner + corners().length + ARROWS[event.key][0] + ARROWS[event.key][1]) % corners().length;
    draw();
  };
  $("#camera [name=rim]").onclick = () => begin("rim");
  $("#camera [name=points]").onclick = () => begin("points");
  $("#camera [name=clear]").onclick = () => save({ rim: null, points: null });
  kind.onchange = () => begin("points");
  player.video.addEventListener("seeked", () => $("#camera").open && draw());
  commands.camera = () => {
    const label = (name) => (name === "high_school" ? "High school" : name.toUpperCase());
    kind.replaceChildren(...review.courts.map(({ name }) => new Option(label(name), name, false, name === game.court.name)));
    openDialog("camera");
    begin();
    // A video that has not played yet shows its poster, and has no picture to copy.
    player.video.currentTime += 0.001;
  };
})();
