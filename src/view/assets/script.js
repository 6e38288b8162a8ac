// @ts-check
"use strict";

const POLL_MS = 1000;
const root = document.documentElement;

root.dataset.theme = localStorage.getItem("theme") ?? "";

document.getElementById("theme")?.addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
});

document.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
  if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    document.getElementById("search")?.focus();
  }
});

/**
 * Shows the page anew, in place, once any file has changed.
 * @returns {Promise<void>}
 */
async function followEdits() {
  const version = await (await fetch("/version")).text();
  if (version === document.body.dataset.version) return;
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  document.getElementById("main")?.replaceChildren(...(page.getElementById("main")?.childNodes ?? []));
  document.body.dataset.version = version;
}

setInterval(() => {
  // While the server is stopped there is nothing to follow.
  if (!document.hidden) followEdits().catch(() => {});
}, POLL_MS);
