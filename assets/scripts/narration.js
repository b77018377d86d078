// Plays a screen's narration clips in order, each as soon as the server has made it.
import { clearHighlight, findClipElement, highlightClip } from "./highlight.js";

const TEXT_KINDS = new Set(["page", "sentence"]);

export class NarrationPlayer {
  #audio;
  #clips = []; // `url` is null while a clip is pending
  #autoplay = false;
  #hasAutoplayed = false;
  #isPlaying = false;
  #key = null; // of the latest narration on this screen
  #currentClip = null; // null while the next clip is awaited
  #skippedKeys = new Set(); // the clips that this playback has played or leaves out
  #frameId;
  #autoplayTimer;

  constructor(audio) {
    this.#audio = audio;
    audio.onended = audio.onerror = () => this.#playNextClip();
  }

  get isPlaying() {
    return this.#isPlaying;
  }

  /** Apply the `narration` of a rendered response. It is null if none was requested. */
  updateClips(narration, isNewScreen) {
    if (isNewScreen) this.#key = null;
    const hasNewOptions = narration && this.#key !== null && narration.key !== this.#key;
    this.#key = narration?.key ?? this.#key;
    if (isNewScreen || hasNewOptions || (this.#autoplay && !narration)) {
      this.stopPlayback();
      this.#hasAutoplayed = false;
    }
    this.#clips = narration?.clips ?? [];
    this.#autoplay = Boolean(narration?.autoplay);
    const heardClips = this.#clips.filter(({ kind }) => hasNewOptions && TEXT_KINDS.has(kind));
    if (this.#autoplay && !this.#hasAutoplayed && !document.hidden) this.#scheduleAutoplay(heardClips);
    else if (narration && this.#isPlaying && !this.#currentClip) this.#playNextClip();
    this.#updateButton();
  }

  /** Play from the start. With no clips yet, wait for `updateClips` to supply them. */
  startPlayback(skippedClips = []) {
    this.stopPlayback();
    this.#isPlaying = this.#hasAutoplayed = true;
    this.#skippedKeys = new Set(skippedClips.map(getClipKey));
    if (this.#clips.length) this.#playNextClip();
    this.#updateButton();
  }

  /** Play only the clip of `card`, unless that would interrupt the reading of the whole screen. */
  playCard(card) {
    const otherClips = this.#clips.filter((clip) => findClipElement(clip) !== card);
    if (!this.#isPlaying && otherClips.length < this.#clips.length) this.startPlayback(otherClips);
  }

  stopPlayback() {
    this.#isPlaying = false;
    clearTimeout(this.#autoplayTimer);
    this.#unloadClip();
    this.#updateButton();
  }

  // Opening a clip takes main-thread time, so the screen is painted first.
  #scheduleAutoplay(skippedClips) {
    this.stopPlayback();
    this.#hasAutoplayed = true;
    this.#frameId = requestAnimationFrame(() => {
      this.#autoplayTimer = setTimeout(() => this.startPlayback(skippedClips));
    });
  }

  #playNextClip() {
    this.#unloadClip();
    if (!this.#isPlaying) return;
    const clip = this.#clips.find((clip) => !this.#skippedKeys.has(getClipKey(clip)));
    if (!clip) return this.stopPlayback();
    if (!clip.url) return;
    this.#skippedKeys.add(getClipKey(clip));
    this.#currentClip = clip;
    this.#audio.src = clip.url;
    // A browser refuses to play before the user's first tap. The Listen button then starts it.
    this.#audio.play().catch((error) => error.name === "NotAllowedError" && this.stopPlayback());
    this.#trackPosition();
  }

  #unloadClip() {
    cancelAnimationFrame(this.#frameId);
    if (!this.#currentClip) return;
    this.#currentClip = null;
    this.#audio.removeAttribute("src");
    this.#audio.load();
    clearHighlight();
  }

  // `timeupdate` fires only every 250 ms, which is longer than a short word.
  #trackPosition() {
    highlightClip(this.#currentClip, this.#audio.currentTime);
    this.#frameId = requestAnimationFrame(() => this.#trackPosition());
  }

  #updateButton() {
    document.querySelector("#listen")?.setAttribute("aria-pressed", this.#isPlaying);
  }
}

// A clip that fails is dropped from the list, so its position is not a stable key.
const getClipKey = ({ kind, index }) => `${kind}/${index}`;
