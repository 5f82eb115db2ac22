// The one video element: which of the game's videos it shows, seeking, subtitles and reels of clips.
"use strict";

let game = JSON.parse($("#data").textContent);

const player = (() => {
  const INTO_PLAY = 0.02; // A seek is rounded to a frame, which could be the previous play's last.
  const CLIP_MARGIN = 1.5;
  const video = $("video");
  // Browsers refuse a <track> file to a page that is opened from disk.
  const subtitles = video.addTextTrack("subtitles", "Play-by-play", "en");
  let cue = new VTTCue(0, 1e6, "");
  let shownId, wanted, reel, pauseAt;
  subtitles.addCue(cue);
  subtitles.mode = "showing";

  const shown = () => game.videos.find(({ id }) => id === shownId);
  const now = () => shown().start + (wanted ?? video.currentTime);
  const isAt = (event, time) => event.start <= time + 0.001 && time + 0.001 < event.end;
  const current = () => game.plays.findLast((play) => play.video === shownId && isAt(play, now()));
  // A browser may refuse, and a new source interrupts. The controls still work.
  const play = () => video.play().catch(() => {});

  function load(id) {
    if (id === shownId) return;
    shownId = $("#video").value = id;
    const { src, poster } = shown();
    $("#missing").hidden = Boolean(src);
    video.hidden = !src;
    if (poster) video.poster = `../${poster}`;
    if (src) setSource(`../${src}`);
    dispatchEvent(new Event("videochange"));
  }

  function setSource(url) {
    if (video.src.startsWith("blob:")) URL.revokeObjectURL(video.src);
    video.defaultPlaybackRate = video.playbackRate;
    video.src = url;
  }

  function seek(id, time) {
    load(id);
    wanted = Math.max(time - shown().start, 0);
    if (video.readyState) settle();
    tick();
  }

  async function settle() {
    const canSeek = video.seekable.length && video.seekable.end(0) > 0;
    if (!canSeek && video.src.startsWith("http")) {
      // The server sends no ranges, so only a whole copy can be sought in.
      const [source, paused] = [video.src, video.paused];
      const blob = await (await fetch(source)).blob();
      if (video.src !== source) return;
      setSource(URL.createObjectURL(blob));
      if (!paused) play();
    } else if (wanted !== undefined) {
      video.currentTime = wanted;
      wanted = undefined;
    }
  }

  function open(id, time, until) {
    stopReel();
    pauseAt = until;
    seek(id, time + INTO_PLAY);
    setAddress({ video: game.videos.length > 1 && id, t: time });
    play();
  }

  function playReel(plays, title, index = 0) {
    if (index >= plays.length) return stopReel(), video.pause();
    [reel, pauseAt] = [{ plays, title, index }];
    $("#reel").hidden = false;
    $("#reel span").textContent = `${title}: ${index + 1} of ${plays.length}`;
    seek(plays[index].video, plays[index].start - CLIP_MARGIN);
    dispatchEvent(new CustomEvent("playopened", { detail: plays[index] }));
    play();
  }

  const nextClip = () => playReel(reel.plays, reel.title, reel.index + 1);

  function stopReel() {
    reel = pauseAt = undefined;
    $("#reel").hidden = true;
  }

  function tick() {
    const text = element("p", {}, (current()?.sentence ?? "").replace(/\s+/g, " ")).innerHTML;
    if (cue.text !== text) {
      // A paused video redraws only a cue that is new.
      subtitles.removeCue(cue);
      subtitles.addCue((cue = new VTTCue(0, 1e6, text)));
    }
    dispatchEvent(new Event("tick"));
  }

  video.addEventListener("timeupdate", () => {
    if (reel && !video.seeking && !video.ended && now() > reel.plays[reel.index].end + CLIP_MARGIN) nextClip();
    if (!video.seeking && now() > pauseAt) stopReel(), video.pause();
    tick();
  });
  video.addEventListener("ended", () => reel && nextClip());
  video.addEventListener("loadedmetadata", settle);
  video.addEventListener("error", () => ($("#missing").hidden = false));
  $("#reel [name=skip]").onclick = nextClip;
  $("#reel [name=stop]").onclick = stopReel;
  $("#video").append(...game.videos.map(({ id, name }) => new Option(name, id)));
  $("#video").hidden = game.videos.length === 1;
  $("#video").onchange = ({ target }) => open(target.value, game.videos[target.selectedIndex].start);
  return { video, shown, now, current, isAt, load, seek, open, playReel, tick };
})();
