// The message box, its attachments, and sending what is in them.

import { $, fromTemplate, toast } from "./dom.js";
import { call } from "./server.js";
import * as transcript from "./transcript.js";

export const limits = { uploadMb: Infinity };
const uploads = new Map(); // from each chip to the promise of its file's id
let sending = Promise.resolve();
let refused = null;

export const box = () => $("message").querySelector("textarea");

// Not on a phone, where the keyboard would cover the answer.
export function focus() {
  if (matchMedia("(pointer: fine)").matches) box().focus();
}

function write(text) {
  box().value = text;
  box().dispatchEvent(new Event("input", { bubbles: true })); // so that Gradio sees it
}

export function send() {
  const text = box().value;
  const files = new Map(uploads);
  if (!text.trim() && !files.size) return;
  write("");
  files.forEach((_, chip) => detach(chip));
  ask({ text }, files, true);
}

// One at a time, since a second message needs the conversation that the first one starts.
export function ask(message, files = new Map(), typed = false) {
  const choices = { assistant: $("assistant").value || null, deep: $("depth").value === "deep" };
  focus();
  sending = sending.then(async () => {
    try {
      const attachments = await Promise.all(files.values());
      await transcript.ask({ ...choices, ...message, attachments });
      $("depth").value = ""; // deep research is chosen for one question at a time
    } catch (error) {
      if (error.status === 409) return showCurrent(error, message);
      refused = typed ? null : message;
      if (error.status !== 401) transcript.refuse(error); // the passcode dialog says why
      if (!typed) return;
      write(message.text + box().value); // nothing that was typed or attached is lost
      files.forEach((id, chip) => id.then(() => showChip(chip, id), console.warn));
    }
  });
}

async function showCurrent(refusal, { text }) {
  if (text) write(text + box().value); // the edit is not lost
  toast(refusal.message);
  await transcript.open(transcript.conversation, { record: false }).catch(transcript.refuse);
}

export function resend() {
  if (refused) ask(refused);
  else send();
}

export async function stop() {
  focus();
  await sending;
  await call(`conversations/${transcript.conversation}/stop`, { body: {} });
}

export function attach(files) {
  for (const file of files) {
    if (file.size > limits.uploadMb * 2 ** 20) {
      toast(`${file.name} is larger than the limit of ${limits.uploadMb} MB.`);
      continue;
    }
    const chip = fromTemplate("attachment");
    chip.querySelector("span").textContent = file.name;
    const path = `upload?name=${encodeURIComponent(file.name)}`;
    const id = call(path, { body: file }).then((reply) => reply.id);
    id.catch((error) => {
      detach(chip);
      toast(error.message);
    });
    showChip(chip, id);
  }
}

export function detach(chip) {
  uploads.delete(chip);
  chip.remove();
}

function showChip(chip, id) {
  uploads.set(chip, id);
  $("attachments").append(chip);
}
