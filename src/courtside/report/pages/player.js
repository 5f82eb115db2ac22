// One video's page: subtitles, seeking, the playhead and the overlay.
"use strict";

const video = document.querySelector("video");
const page = document.querySelector(".watching");
const events = [...page.querySelectorAll("button[data-start]")];

function play() {
  // A browser may refuse, and a new source interrupts. The controls still work.
  video.play().catch(() => {});
}

function follow() {
  const now = video.currentTime + 0.001;
  page.style.setProperty("--now", `${(100 * now) / page.dataset.duration}%`);
  for (const event of events) {
    event.classList.toggle("now", event.dataset.start <= now && now < event.dataset.end);
  }
}

function seekFromAddress() {
  const time = parseFloat(new URLSearchParams(location.hash.slice(1)).get("t"));
  if (time >= 0) video.currentTime = time - page.dataset.start;
}

if (video) {
  // Browsers refuse a <track> file to a page that is opened from disk.
  const track = video.addTextTrack("subtitles", "Play-by-play", "en");
  for (const event of page.querySelectorAll("#plays button")) {
    const escaped = event.querySelector(".sentence").innerHTML;
    track.addCue(new VTTCue(event.dataset.start, event.dataset.end, escaped));
  }
  track.mode = "showing";

  for (const event of events) {
    event.addEventListener("click", () => {
      video.currentTime = event.dataset.start;
      play();
    });
  }
  const plain = video.src;
  document.getElementById("overlay")?.addEventListener("change", ({ target }) => {
    const { currentTime, paused } = video;
    video.src = target.checked ? target.dataset.src : plain;
    video.currentTime = currentTime;
    // The overlay has its sentences drawn in.
    track.mode = target.checked ? "hidden" : "showing";
    if (!paused) play();
  });
  video.addEventListener("timeupdate", follow);
  addEventListener("hashchange", seekFromAddress);
  seekFromAddress();
}
