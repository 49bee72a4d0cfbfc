// The open conversation: showing it, following its running turn, and keeping the reader's place.

import { $, fill, fromTemplate, parse } from "./dom.js";
import { call, frames, request, thisTab } from "./server.js";

export let conversation = null;
let following = new AbortController();
let atEnd = true;

const turnElements = () => [...$("turns").querySelectorAll(".turn")];
const announce = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));

export function watchScrolling() {
  const view = $("transcript");
  let lastTop = 0;
  view.addEventListener("scroll", () => {
    const gap = view.scrollHeight - view.scrollTop - view.clientHeight;
    // Growing text widens the gap too, so only a move upwards lets go of the end.
    atEnd = gap < 4 || (view.scrollTop >= lastTop && (atEnd || gap < 40));
    lastTop = view.scrollTop;
    $("to-end").hidden = atEnd || gap < 200;
    if (view.scrollTop < 200 && !atEnd) $("earlier")?.click();
  });
  view.addEventListener("wheel", (wheel) => (atEnd &&= wheel.deltaY >= 0 || !view.scrollTop), {
    passive: true,
  });
  view.addEventListener("click", (click) => (atEnd &&= !click.target.closest("summary")));
  new ResizeObserver(() => atEnd && toEnd()).observe($("turns"));
}

export function toEnd() {
  atEnd = true;
  $("transcript").scrollTop = $("transcript").scrollHeight;
}

export async function open(id, { record = true } = {}) {
  const signal = restartFollowing();
  const found = id && (await call(`conversations/${encodeURIComponent(id)}`, { signal }));
  setAddress(id, record);
  $("turns").replaceChildren(parse(found ? found.html : ""));
  showRunning(found?.running);
  toEnd();
  announce("opened", found);
  if (found?.running) follow(null, signal);
}

export async function showEarlier(button) {
  button.disabled = true;
  const path = `conversations/${conversation}?before=${button.dataset.before}`;
  const { html } = await call(path).finally(() => (button.disabled = false));
  if (!button.isConnected) return;
  const view = $("transcript");
  const fromEnd = view.scrollHeight - view.scrollTop;
  button.replaceWith(parse(html));
  view.scrollTop = view.scrollHeight - fromEnd;
}

// Resolves once the server has saved the question and named its conversation.
export async function ask(message) {
  $("turns").querySelector(".refusal")?.remove();
  const [askedIn, viewAtFirst] = [conversation, following];
  const mine = new AbortController();
  const later = turnElements().map((turn) => +turn.dataset.turn).filter((id) => id > message.replacing);
  const body = { ...message, conversation, later };
  const response = await request("send", { body, signal: mine.signal, withKey: true });
  if (following !== viewAtFirst && conversation !== askedIn) return mine.abort();
  restartFollowing(mine);
  for (const turn of turnElements()) {
    if (message.replacing && turn.dataset.turn >= message.replacing) turn.remove();
  }
  showRunning(true);
  toEnd();
  await new Promise((shown) => follow(response, mine.signal, shown));
}

export function refuse({ message, status }) {
  const refusal = fromTemplate("refusal");
  refusal.querySelector("p").textContent = message;
  refusal.querySelector("[data-get]").hidden = status !== 429; // a cap
  $("turns").append(refusal);
  toEnd();
}

// A sleeping phone's connection can be dead without ever saying so.
export function reconnect() {
  if (conversation && !$("stop").hidden) follow(null, restartFollowing());
}

function restartFollowing(next = new AbortController()) {
  following.abort();
  following = next;
  $("lost").hidden = true;
  return next.signal;
}

async function follow(response, signal, shown = () => {}) {
  while (!signal.aborted) {
    try {
      response ??= await request(`conversations/${conversation}/follow`, { signal });
      for await (const frame of frames(response)) {
        if (signal.aborted) break;
        $("lost").hidden = true;
        draw(frame);
        shown();
        if (frame.done) return finish(frame);
      }
    } catch (error) {
      if (error.status === 401) return shown(); // it goes on once the passcode is given
      if (error.status < 500) break; // a refusal, not a lost connection
    }
    if (!conversation || signal.aborted) break;
    $("lost").hidden = false;
    response = null;
    await new Promise((wake) => setTimeout(wake, 1000));
  }
  shown();
  if (!signal.aborted) showRunning(false);
}

function draw(frame) {
  if (frame.conversation !== conversation) {
    setAddress(frame.conversation, true);
    announce("started");
  }
  if (!frame.html) return fill(frame.parts);
  const existing = $(`turn-${frame.turn}`);
  if (existing) return existing.replaceWith(parse(frame.html));
  const last = turnElements().at(-1);
  const inStep = last ? "done" in last.dataset && +last.dataset.turn === frame.follows : frame.follows === 0;
  $("turns").append(parse(frame.html));
  if (!inStep) catchUp($(`turn-${frame.turn}`)).catch(refuse);
}

// Another tab has added or replaced turns before this one, or this one stopped the last.
async function catchUp(turn) {
  const { html } = await call(`conversations/${conversation}?before=${turn.dataset.turn}`);
  if (!turn.isConnected) return;
  while (turn.previousSibling) turn.previousSibling.remove();
  turn.before(parse(html));
}

function finish(frame) {
  $(`turn-${frame.turn}`).dataset.done = "";
  $("announcer").textContent = "The answer is ready.";
  showRunning(false);
  announce("answered");
  if (frame.researched) {
    call(`conversations/${conversation}/suggestions`, { body: {}, withKey: true })
      .then(({ parts }) => fill(parts))
      .catch(() => {}); // they are only a nicety
  }
}

function showRunning(running) {
  $("stop").hidden = !running;
  $("lost").hidden = true;
  if (running) $("announcer").textContent = "";
}

function setAddress(id, record) {
  conversation = id;
  thisTab.dogearedOpen = id ?? ""; // a framed page's address does not survive a reload
  const url = new URL(location);
  if (id) url.searchParams.set("c", id);
  else url.searchParams.delete("c");
  if (url.href !== location.href) history[record ? "pushState" : "replaceState"](null, "", url);
}
