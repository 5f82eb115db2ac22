// What the model saw, drawn over the video from the tracks of page_tracks.py.
"use strict";

// Where the picture lies in the video element, which may have bars beside it.
function pictureBox() {
  const { videoWidth, videoHeight, clientWidth, clientHeight } = player.video;
  const scale = Math.min(clientWidth / videoWidth, clientHeight / videoHeight);
  const [width, height] = [videoWidth * scale, videoHeight * scale];
  return { left: (clientWidth - width) / 2, top: (clientHeight - height) / 2, width, height };
}

(() => {
  const KINDS = [
    null,
    { colour: "#ffd60a", label: "Lighter kit" },
    { colour: "#00beff", label: "Darker kit" },
    { colour: "#bebebe", label: "Referee" },
    { colour: "#ff3cc8", label: "Ball", radii: [8, 8] },
    { colour: "#ffffff", label: "Ball, guessed", radii: [8, 8] },
    { colour: "#3cff78", label: "Rim", radii: [13, 5] },
  ];
  const [canvas, box, { video }] = [$("#picture canvas"), $("#overlay input"), player];
  const pen = canvas.getContext("2d");
  let tracks, request;

  async function load() {
    tracks = undefined;
    const source = player.shown().tracks;
    $("#overlay").hidden = !source;
    canvas.hidden = $("#key").hidden = !(source && box.checked);
    if (canvas.hidden) return;
    const script = element("script", { src: `../${source}` });
    await new Promise((resolve) => document.head.append(Object.assign(script, { onload: resolve })));
    script.remove();
    const packed = (await fetch(`data:;base64,${script.tracks.packed}`)).body;
    const bytes = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    if (source === player.shown().tracks) tracks = { ...script.tracks, table: new Int16Array(bytes) };
    draw();
  }

  function rowsAt(sample) {
    const row = (number) => tracks.table.subarray(6 * number, 6 * number + 6);
    return Array.from({ length: tracks.rows }, (_, n) => row(sample * tracks.rows + n)).filter(([kind]) => kind);
  }

  function draw() {
    video.cancelVideoFrameCallback(request);
    if (!tracks || canvas.hidden) return;
    request = video.requestVideoFrameCallback(draw);
    if (canvas.width !== video.clientWidth || canvas.height !== video.clientHeight) {
      Object.assign(canvas, { width: video.clientWidth, height: video.clientHeight });
    }
    pen.clearRect(0, 0, canvas.width, canvas.height);
    const { left, top, width, height } = pictureBox();
    const position = video.currentTime * tracks.fps;
    const following = rowsAt(Math.floor(position) + 1);
    for (const row of rowsAt(Math.floor(position))) {
      const next = following.find(([kind, track]) => kind === row[0] && track === row[1]) ?? row;
      const at = (n) => (row[n] + (next[n] - row[n]) * (position % 1)) / tracks.steps;
      const [x, y] = [left + at(2) * width, top + at(3) * height];
      const { colour, radii } = KINDS[row[0]];
      Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
      pen.beginPath();
      if (radii) pen.ellipse(x, y, ...radii, 0, 0, 7);
      else pen.rect(x, y, (at(4) - at(2)) * width, (at(5) - at(3)) * height);
      pen.stroke();
    }
  }

  const swatch = ({ colour, label }) => element("li", {}, element("i", { style: `border-color: ${colour}` }), label);
  $("#key").append(...KINDS.slice(1).map(swatch));
  box.addEventListener("change", load);
  addEventListener("videochange", load);
  video.addEventListener("seeked", draw);
  addEventListener("resize", draw);
})();
