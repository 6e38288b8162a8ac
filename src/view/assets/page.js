// @ts-check
// What every page does. This file, search.js and live.js are served as one script.
"use strict";

document.getElementById("wikic-theme")?.addEventListener("click", () => {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
});

/**
 * The policy allows no `style` attribute, and a formula needs a few.
 * @returns {void}
 */
function styleMath() {
  for (const element of document.querySelectorAll("math [data-style]")) {
    if (element instanceof MathMLElement) element.style.cssText = element.dataset.style ?? "";
  }
}

/**
 * The lines of code, or the blocks of prose, that `#L12-20` names.
 * @returns {Element[]}
 */
function namedLines() {
  const found = /^#L(\d+)(?:-L?(\d+))?$/.exec(location.hash);
  if (!found) return [];
  const [first, last] = [Number(found[1]), Number(found[2] ?? found[1])];
  const lines = [...document.querySelectorAll(".line[id^=L]")];
  if (lines.length > 0) return lines.filter(({ id }) => Number(id.slice(1)) >= first && Number(id.slice(1)) <= last);
  const blocks = [...document.querySelectorAll("[data-line]")];
  const lineOf = (/** @type {Element} */ block) => Number(block.getAttribute("data-line"));
  const around = blocks.filter((block) => lineOf(block) <= first).slice(-1);
  return [...around, ...blocks.filter((block) => lineOf(block) > first && lineOf(block) <= last)];
}

/**
 * Marks what the address names.
 * @returns {Element | undefined} Its start.
 */
function markTarget() {
  for (const element of document.querySelectorAll(".targeted")) element.classList.remove("targeted");
  const lines = namedLines();
  for (const line of lines) line.classList.add("targeted");
  return lines[0] ?? (location.hash === "#cited" ? (document.getElementById("cited") ?? undefined) : undefined);
}

/** @returns {void} */
function showTarget() {
  const target = markTarget();
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

/**
 * On the map, shows the arrows of the part that is pointed at.
 * @param {Event} event
 * @returns {void}
 */
function showTies({ target }) {
  const map = document.querySelector(".map");
  if (!map || !(target instanceof Element)) return;
  const row = String([...map.querySelectorAll("li")].findIndex((item) => item.contains(target)));
  map.classList.toggle("pointed", row !== "-1");
  for (const arrow of map.querySelectorAll("g")) {
    arrow.classList.toggle("leaving", arrow.dataset.from === row);
    arrow.classList.toggle("arriving", arrow.dataset.to === row);
  }
}

document.addEventListener("pointerover", showTies);
document.addEventListener("focusin", showTies);
addEventListener("hashchange", showTarget);
styleMath();
// Coming back to a page, the browser restores where its reader was.
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
if (arrival?.type === "navigate") showTarget();
else markTarget();
