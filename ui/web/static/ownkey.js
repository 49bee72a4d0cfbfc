// The form for a visitor's own key. Only this tab knows what it holds.

import { $ } from "./dom.js";
import { keys } from "./server.js";

const saved = () => JSON.parse(keys.dogearedKey || "null");

export function show() {
  const [form, choice] = [$("own-key"), saved()];
  if (!form || !choice || "unsaved" in form.dataset) return;
  form.elements.provider.value = choice.provider;
  form.elements.model.value = choice.model;
  form.elements.key.placeholder = "Saved. Leave empty to keep it.";
  form.elements.forget.hidden = false;
}

export function save(form) {
  const [typed, before] = [Object.fromEntries(new FormData(form)), saved()];
  // A key never goes to another provider than it was given for.
  const key = typed.key.trim() || (before?.provider === typed.provider && before.key);
  if (!key) throw new Error(`Enter your key for ${form.elements.provider.selectedOptions[0].text}.`);
  keys.dogearedKey = JSON.stringify({ ...typed, key });
}

export function forget() {
  keys.dogearedKey = "";
}
