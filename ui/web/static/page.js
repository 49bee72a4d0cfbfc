// Starts the page, and turns clicks and forms into requests. The markup says what each does:
// data-action names a function below; data-get, data-post and data-download name a route.

import * as composer from "./composer.js";
import { $, download, fill, fromTemplate, openPdf, parse, toast } from "./dom.js";
import * as ownKey from "./ownkey.js";
import { call, firstOwnerLink, lasting, takeOwnerLink, thisTab } from "./server.js";
import * as transcript from "./transcript.js";

export const send = composer.send;

const turnOf = (element) => element.closest(".turn");
const inAddress = () => new URL(location).searchParams.get("c");
// A 401 is reported by the passcode dialog.
const report = (error) => error.name !== "AbortError" && error.status !== 401 && toast(error.message);

const actions = {
  send,
  stop: composer.stop,
  resend: composer.resend,
  toEnd: transcript.toEnd,
  showEarlier: transcript.showEarlier,
  askThis: (button) => composer.ask({ text: button.textContent }),
  retry: (button) => composer.ask({ replacing: +turnOf(button).dataset.turn }),
  pickFile: () => $("file").click(),
  detach: (button) => composer.detach(button.closest(".chip")),
  newChat: () => transcript.open(null),
  openChat: (link) => transcript.open(link.parentElement.dataset.conversation),
  toggleMenu: () => showMenu(!$("app").classList.contains("menu-open")),
  closeDialog: (button) => button.closest("dialog").close(),
  unfold: (button) => button.nextElementSibling.showModal(),
  copyAnswer: (button) => copy(button.dataset.text),
  copyCode: (button) => copy(button.closest(".code").querySelector("code").textContent),
  undo: (button) => post("undo", button, { change: button.value }),
  showPassage,

  edit(button) {
    const editor = fromTemplate("editor");
    editor.elements.text.value = button.parentElement.querySelector(".bubble p").textContent;
    button.parentElement.append(editor);
    editor.elements.text.focus();
  },
  cancelEdit: (button) => button.closest("form").remove(),
  saveEdit(form) {
    composer.ask({ text: form.elements.text.value, replacing: +turnOf(form).dataset.turn });
  },
  openPdf({ name, value }) {
    const query = new URLSearchParams({ name });
    return openPdf(`conversations/${transcript.conversation}/attachment?${query}`, value);
  },
  approve(button) {
    const { approval } = button.closest(".approval").dataset;
    composer.focus();
    const body = { yes: button.value === "yes" };
    return call(`conversations/${transcript.conversation}/approvals/${approval}`, { body });
  },
  useKey(form) {
    ownKey.save(form);
    return keyChanged("This tab now uses your key.");
  },
  forgetKey() {
    ownKey.forget();
    return keyChanged("Your key is forgotten. This tab uses the site's model.");
  },
  async enterPasscode(form) {
    lasting.dogearedPasscode = encodeURIComponent(form.elements.passcode.value);
    $("dialog").close();
    await load();
    transcript.reconnect();
  },
};

export function start() {
  $("main").setAttribute("role", "main");
  $("transcript").tabIndex = 0;
  composer.box().setAttribute("aria-label", "Message");
  transcript.watchScrolling();
  listen();
  load().catch(report).then(() => firstOwnerLink.fault && toast(firstOwnerLink.fault));
}

async function load() {
  const reply = await call("start", { withKey: true });
  composer.limits.uploadMb = reply.uploadMb;
  apply(reply);
  showAssistant(lasting.dogearedAssistant);
  if (transcript.conversation) return; // a quick typist has already asked something
  const wanted = inAddress() || thisTab.dogearedOpen;
  if (!wanted) return showOpened(null);
  await transcript.open(wanted, { record: false }).catch((error) => {
    report(error);
    return transcript.open(null, { record: false });
  });
}

function askForPasscode(why) {
  if ($("dialog").open && $("dialog").querySelector("[name=passcode]")) return;
  const sheet = fromTemplate("passcode");
  sheet.querySelector("label span").textContent = why;
  showDialog(sheet);
}

async function followOwnerLink() {
  const { entered, fault } = await takeOwnerLink();
  if (fault) toast(fault);
  if (!entered) return;
  await transcript.open(null, { record: false }); // what was open is the visitor's
  location.reload();
}

function keyChanged(text) {
  delete $("own-key").dataset.unsaved;
  return Promise.all([apply({ close: true, toast: text }), refreshStanding()]);
}

function listen() {
  const on = (target, name, handle) =>
    target.addEventListener(name, (event) => (async () => handle(event))().catch(report));

  // A drag into or out of the dialog also ends in a click on its backdrop.
  let onBackdrop = false;
  on(document, "pointerdown", ({ target }) => (onBackdrop = target === $("dialog")));
  on(document, "pointerup", ({ target }) => (onBackdrop &&= target === $("dialog")));
  on($("dialog"), "input", ({ target }) => target.form?.setAttribute("data-unsaved", ""));
  on(document, "click", (click) => {
    if (click.target === $("dialog")) return onBackdrop && $("dialog").close();
    const element = click.target.closest("[data-action]:not(form), [data-get], [data-download]");
    // The second click of a double one lands on whatever the first has put there.
    if (click.detail > 1 && click.target.closest("button")) return click.preventDefault();
    if (!element || click.ctrlKey || click.metaKey) return;
    click.preventDefault();
    const { action, get, download: path } = element.dataset;
    return action ? actions[action](element) : get ? call(get).then(apply) : download(path);
  });
  on(document, "submit", (submit) => {
    const form = submit.target;
    submit.preventDefault();
    if (form.dataset.action) return actions[form.dataset.action](form);
    return post(form.dataset.post, submit.submitter, new FormData(form, submit.submitter));
  });
  on(document, "pointerover", ({ target, pointerType }) => {
    if (pointerType === "mouse" && target.matches(":is(.cite, .why) > button")) showPassage(target);
  });
  on(document, "keydown", ({ key }) => key === "Escape" && showMenu(false));
  on($("main"), "dragover", (drag) => drag.preventDefault());
  on($("main"), "drop", (drop) => attachFrom(drop, drop.dataTransfer));
  on($("message"), "paste", (paste) => {
    // Office programs put a picture of copied text beside the text itself.
    if (!paste.clipboardData.getData("text/plain")) attachFrom(paste, paste.clipboardData);
  });
  on($("file"), "change", () => {
    composer.attach([...$("file").files]);
    $("file").value = "";
  });
  on($("assistant"), "change", () => showAssistant((lasting.dogearedAssistant = $("assistant").value)));
  on($("search"), "input", refreshList);
  on(window, "popstate", () => transcript.open(inAddress(), { record: false }));
  on(window, "hashchange", followOwnerLink);
  on(document, "locked", ({ detail }) => askForPasscode(detail));
  on(window, "online", transcript.reconnect);
  on(document, "visibilitychange", () => document.hidden || transcript.reconnect());
  on(document, "opened", ({ detail }) => showOpened(detail));
  on(document, "started", refreshList);
  on(document, "answered", () => {
    const isFirst = $("conversations").firstElementChild?.hasAttribute("aria-current");
    return Promise.all([refreshStanding(), isFirst || refreshList()]);
  });
}

async function post(path, button, fields) {
  const body = fields instanceof FormData ? fields : new FormData();
  if (body !== fields) Object.entries(fields).forEach((field) => body.set(...field));
  const panel = button.closest("[data-panel]");
  if (panel) {
    body.set("panel", panel.dataset.panel);
    body.set("panel_arguments", panel.dataset.arguments);
  }
  const result = button.closest("form")?.querySelector(":scope > .result");
  button.setAttribute("aria-busy", "true");
  const reply = await call(path, { body }).finally(() => button.removeAttribute("aria-busy"));
  if (reply.close) button.closest("form")?.removeAttribute("data-unsaved");
  if (reply.outcome) {
    result.replaceChildren(parse(reply.outcome));
    result.scrollIntoView({ block: "center" });
  }
  return apply(reply);
}

let polling;

async function apply({ parts, dialog, close, toast: text, waiting, deleted, renamed }) {
  if (parts) fill(parts);
  if (parts?.conversations) markOpenConversation();
  if (dialog) showDialog(parse(dialog));
  if (close && deleted) $("dialog").close();
  else if (close) await closeUnlessUnsaved();
  if (text) toast(text);
  if (waiting) {
    const again = (error) => error.status !== 401 && apply({ waiting });
    clearTimeout(polling);
    polling = setTimeout(() => refreshStanding().catch(again), 1000);
  }
  if (deleted === "all" || (deleted && deleted === transcript.conversation)) await transcript.open(null);
  if (deleted || renamed) await refreshList();
}

// Settings has several forms, and saving one must not lose what was typed in another.
async function closeUnlessUnsaved() {
  const unsaved = $("dialog").querySelectorAll("form[id][data-unsaved]");
  if (!unsaved.length) return $("dialog").close();
  const fresh = parse((await call("settings")).dialog);
  for (const form of unsaved) fresh.getElementById(form.id).replaceWith(form);
  showDialog(fresh);
}

const refreshStanding = () => call("standing", { withKey: true }).then(apply);

async function refreshList() {
  const search = $("search").value;
  const reply = await call(`conversations?${new URLSearchParams({ search })}`);
  if (search === $("search").value) await apply(reply); // not if overtaken by more typing
}

function showOpened(found) {
  showMenu(false);
  showAssistant(found?.assistant ?? lasting.dogearedAssistant);
  showTitle(found?.title);
  markOpenConversation();
  composer.focus();
}

function markOpenConversation() {
  for (const item of $("conversations").children) {
    const isOpen = item.dataset.conversation === transcript.conversation;
    if (isOpen) showTitle(item.firstElementChild.textContent);
    if (isOpen) item.setAttribute("aria-current", "page");
    else item.removeAttribute("aria-current");
  }
}

function showTitle(title) {
  $("title").textContent = title ?? "Dogeared";
  document.title = title ? `${title} · Dogeared` : "Dogeared";
}

function showAssistant(name) {
  $("assistant").value = name;
  $("assistant").value ||= "assistant";
  for (const part of $("welcome").querySelectorAll("[data-assistant]")) {
    part.hidden = part.dataset.assistant !== $("assistant").value;
  }
}

function showMenu(open) {
  $("app").classList.toggle("menu-open", open);
  if (open) $("sidebar").querySelector("button").focus();
}

function showDialog(content) {
  const dialog = $("dialog");
  const typingIn = dialog.open && document.activeElement.name;
  const top = dialog.open ? dialog.querySelector(".body").scrollTop : 0;
  dialog.replaceChildren(content);
  ownKey.show();
  showMenu(false);
  if (!dialog.open) return dialog.showModal();
  // A panel was drawn afresh: keep the reader's place in it, unless it is a new page of results.
  if (dialog.querySelector(".pinned")) dialog.querySelector(".body").scrollTop = top;
  const again = typingIn && dialog.querySelector(`[name="${CSS.escape(typingIn)}"]`);
  (again?.checkVisibility?.() ? again : dialog.querySelector("button")).focus();
}

function showPassage(marker) {
  const passage = marker.nextElementSibling;
  passage.showPopover();
  const [at, size] = [marker.getBoundingClientRect(), passage.getBoundingClientRect()];
  const fitsBelow = at.bottom + size.height < innerHeight - 8;
  passage.style.left = `${Math.max(8, Math.min(at.left - 40, innerWidth - size.width - 8))}px`;
  passage.style.top = `${Math.max(8, fitsBelow ? at.bottom : at.top - size.height)}px`;
  const cite = marker.parentElement;
  cite.onmouseleave = () => setTimeout(() => cite.matches(":hover") || passage.hidePopover(), 200);
}

function attachFrom(event, { files }) {
  if (!files.length) return;
  event.preventDefault();
  composer.attach([...files]);
}

async function copy(text) {
  if (!navigator.clipboard) throw new Error("Browsers allow copying only on an https address.");
  await navigator.clipboard.writeText(text);
  toast("Copied.");
}
