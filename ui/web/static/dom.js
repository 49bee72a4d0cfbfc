// Putting the server's HTML into the page. No HTML is composed in the browser.

import { request } from "./server.js";

export const $ = (id) => document.getElementById(id);

export function fromTemplate(id) {
  return $(id).content.firstElementChild.cloneNode(true);
}

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  template.content.querySelectorAll("img[data-src]").forEach((image) => pictures.observe(image));
  return template.content;
}

// `parts` maps element ids to their new HTML. What the reader unfolded stays open.
export function fill(parts) {
  for (const [id, html] of Object.entries(parts)) {
    const element = $(id);
    if (!element) continue;
    const open = [...element.querySelectorAll("details[open]")].map((fold) => fold.dataset.key);
    element.replaceChildren(parse(html));
    for (const fold of element.querySelectorAll("details[data-key]")) {
      fold.open = open.includes(fold.dataset.key);
    }
  }
}

let toastTimer;

export function toast(text) {
  $("toast").hidePopover(); // shown afresh, it rises above any open dialog
  $("toast").showPopover();
  $("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").hidePopover(), 3000 + 40 * text.length);
}

export async function download(path) {
  const response = await request(path);
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("content-disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function openPdf(path, page) {
  const pdf = new Blob([await (await request(path)).blob()], { type: "application/pdf" });
  open(`${URL.createObjectURL(pdf)}#page=${page}`);
}

// An <img> cannot send the visitor's token, so pictures are fetched here as they come into view.
const pictures = new IntersectionObserver((entries) => {
  for (const { target: image, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    pictures.unobserve(image);
    request(image.dataset.src)
      .then(async (response) => (image.src = URL.createObjectURL(await response.blob())))
      .catch(() => {}); // its placeholder stays
  }
});
