// A strip of the shown video's plays. It zooms, and then follows the playhead.
"use strict";

(() => {
  const [LANE, AXIS, MIN_SECONDS, FIRST_SECONDS] = [26, 16, 5, 180];
  const canvas = $("#timeline");
  const pen = canvas.getContext("2d");
  let span = FIRST_SECONDS;
  let first = 0;

  function lanes() {
    const { id, annotated } = player.shown();
    return [game.plays.filter((play) => play.video === id), ...(annotated.length ? [annotated] : [])];
  }

  const seconds = () => Math.min(span, player.shown().duration);

  function draw() {
    const { start, duration } = player.shown();
    const [width, rows, now] = [canvas.clientWidth, lanes(), player.now()];
    if (now < first || now > first + seconds()) first = now - seconds() / 5;
    first = Math.max(start, Math.min(first, start + duration - seconds()));
    canvas.style.height = `${rows.length * LANE + AXIS}px`;
    Object.assign(canvas, { width: width * devicePixelRatio, height: canvas.clientHeight * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const x = (time) => ((time - first) / seconds()) * width;
    const fill = (colour, ...box) => {
      pen.fillStyle = style.getPropertyValue(`--${colour}`);
      pen.fillRect(...box);
    };
    rows.forEach((events, lane) => {
      fill("line", 0, lane * LANE, width, LANE - 3);
      for (const event of events.filter(({ start, end }) => end > first && start < first + seconds())) {
        const colour = lane ? "true" : ({ made: "good", missed: "bad" }[event.outcome] ?? "faint");
        const inset = lane || event.shot ? 0 : 7;
        fill(colour, x(event.start), lane * LANE + inset, Math.max(x(event.end) - x(event.start) - 1, 1), LANE - 3 - 2 * inset);
      }
    });
    fill("ink", x(now) - 1, 0, 2, rows.length * LANE);
    pen.font = "12px system-ui";
    for (const [textAlign, share] of [["left", 0], ["center", 0.5], ["right", 1]]) {
      Object.assign(pen, { textAlign }).fillText(clock(first + share * seconds()), share * width, rows.length * LANE + 12);
    }
    $(".zoom [name=out]").disabled = span >= duration;
    $(".zoom [name=in]").disabled = seconds() <= MIN_SECONDS;
  }

  function zoom(factor) {
    span = Math.max(seconds() * factor, MIN_SECONDS);
    first = player.now() - seconds() / 2;
    draw();
  }

  canvas.onclick = ({ offsetX, offsetY }) => {
    const time = first + (offsetX / canvas.clientWidth) * seconds();
    const hit = lanes()[Math.floor(offsetY / LANE)]?.find((event) => player.isAt(event, time));
    player.open(player.shown().id, hit?.start ?? Number(time.toFixed(1)));
  };
  $(".zoom [name=out]").onclick = () => zoom(3);
  $(".zoom [name=in]").onclick = () => zoom(1 / 3);
  addEventListener("tick", draw);
  addEventListener("resize", draw);
})();
