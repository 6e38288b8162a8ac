// @ts-check
// The search box. The server answers it; in an exported site, `search.json` does.

/** @typedef {{title: string, folder: string, href: string, blocks: [number, string][]}} Entry */

const TYPING_PAUSE_MS = 90;
const box = /** @type {HTMLInputElement} */ (document.getElementById("wikic-search"));
const suggestions = /** @type {HTMLElement} */ (document.getElementById("wikic-suggestions"));
/** The way to an exported site's top. A served page has none. */
const siteTop = document.body.dataset.top;
/** @type {Promise<Entry[]> | undefined} */
let siteIndex;
let typingTimer = 0;

/**
 * @param {string} text
 * @returns {string}
 */
function folded(text) {
  return text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "");
}

/**
 * @param {string} name
 * @param {string} text
 * @param {string[]} words To mark.
 * @returns {HTMLElement}
 */
function withMarks(name, text, words) {
  const element = document.createElement(name);
  // Odd pieces are the words, which hold only letters and digits.
  text.split(new RegExp(`(${words.join("|")})`, "iu")).forEach((piece, index) => {
    const mark = Object.assign(document.createElement("mark"), { className: "word", textContent: piece });
    element.append(index % 2 === 1 ? mark : piece);
  });
  return element;
}

/**
 * The best block of each page that has some of the words. Rare words, and words in a title, count for more.
 * @param {string} typed
 * @param {number} limit
 * @returns {Promise<HTMLElement[]>}
 */
async function searchSite(typed, limit) {
  siteIndex ??= fetch(`${siteTop}search.json`).then((reply) => reply.json());
  const entries = await siteIndex;
  const written = (typed.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).map((word) => word.replace(/(?<=\w{4})(?:e?s|ed|ing)$/, ""));
  const words = written.map(folded);
  const texts = entries.map(foldedEntry);
  const rarity = words.map((word) => Math.log(1 + entries.length / (1 + texts.filter(({ all }) => all.includes(word)).length)));
  const worth = (/** @type {string} */ text) => words.reduce((sum, word, index) => sum + (text.includes(word) ? rarity[index] : 0), 0);
  const found = entries.flatMap((entry, index) => {
    const { title, blocks, all } = texts[index];
    const whole = worth(all);
    if (whole === 0) return [];
    const scores = blocks.map(worth);
    const best = scores.reduce((most, score) => Math.max(most, score), 0);
    const isNamed = title.includes(folded(typed.trim()));
    const score = 2 * whole + best + worth(title) + (isNamed ? 100 / title.length : 0);
    return [{ entry, score, block: best > 0 && !isNamed ? entry.blocks[scores.indexOf(best)] : undefined }];
  });
  found.sort((a, b) => b.score - a.score);
  return found.slice(0, limit).map(({ entry, block }) => {
    const link = Object.assign(document.createElement("a"), { href: siteTop + entry.href + (block ? `#L${block[0]}` : "") });
    const text = block?.[1] ?? entry.blocks[0]?.[1] ?? "";
    const start = Math.max(0, text.search(new RegExp(written.join("|"), "iu")) - 60);
    const excerpt = withMarks("span", (start > 0 ? "…" : "") + text.slice(start, start + 240), written);
    // The mark may stand outside the words that are shown.
    const flag = /\b(STALE|CHECK|PAST)\b/.exec(text)?.[0];
    if (flag) excerpt.prepend(Object.assign(document.createElement("b"), { className: "badge stale", textContent: flag }), " ");
    link.append(withMarks("b", entry.title, written), " ", withMarks("small", entry.folder, written), excerpt);
    return link;
  });
}

/** @type {WeakMap<Entry, {title: string, blocks: string[], all: string}>} */
const foldedEntries = new WeakMap();

/**
 * @param {Entry} entry
 * @returns {{title: string, blocks: string[], all: string}}
 */
function foldedEntry(entry) {
  let known = foldedEntries.get(entry);
  if (!known) {
    const [title, blocks] = [folded(entry.title), entry.blocks.map(([, text]) => folded(text))];
    known = { title, blocks, all: [title, ...blocks].join("\n") };
    foldedEntries.set(entry, known);
  }
  return known;
}

/**
 * @param {string} typed
 * @returns {Promise<Element[]>}
 */
async function askServer(typed) {
  const reply = await fetch(`/suggest?q=${encodeURIComponent(typed)}`);
  return [...new DOMParser().parseFromString(await reply.text(), "text/html").querySelectorAll("[role=option]")];
}

/**
 * @param {Element[]} options
 * @returns {void}
 */
function suggest(options) {
  options.forEach((option, index) => Object.assign(option, { role: "option", id: `wikic-option-${index}`, tabIndex: -1 }));
  suggestions.replaceChildren(...options);
  suggestions.hidden = options.length === 0;
  box.ariaExpanded = String(options.length > 0);
  box.removeAttribute("aria-activedescendant");
}

box.addEventListener("input", () => {
  clearTimeout(typingTimer);
  const typed = box.value;
  if (!typed.trim()) return suggest([]);
  typingTimer = setTimeout(async () => {
    const options = await (siteTop ? searchSite(typed, 8) : askServer(typed)).catch(() => []);
    if (box.value === typed && document.activeElement === box) suggest(options);
  }, TYPING_PAUSE_MS);
});

box.addEventListener("keydown", (event) => {
  const options = [...suggestions.querySelectorAll("a")];
  const chosen = options.findIndex((option) => option.ariaSelected === "true");
  if (event.key === "Escape") {
    if (options.length > 0) event.preventDefault();
    suggest([]);
  } else if (event.key === "Enter" && chosen >= 0) {
    event.preventDefault();
    options[chosen].click();
  } else if ((event.key === "ArrowDown" || event.key === "ArrowUp") && options.length > 0) {
    event.preventDefault();
    const next = options.at(event.key === "ArrowDown" ? (chosen + 1) % options.length : Math.max(chosen, 0) - 1);
    for (const option of options) option.ariaSelected = String(option === next);
    box.setAttribute("aria-activedescendant", next?.id ?? "");
    next?.scrollIntoView({ block: "nearest" });
  }
});

// A click on a result must not take the focus, which would close the list first.
suggestions.addEventListener("mousedown", (event) => event.preventDefault());
suggestions.addEventListener("click", () => setTimeout(() => box.blur()));
box.addEventListener("blur", () => suggest([]));

document.addEventListener("keydown", (event) => {
  const isShortcut = event.key === "k" && (event.ctrlKey || event.metaKey);
  if (isShortcut || (event.key === "/" && !(event.target instanceof HTMLInputElement))) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});

const results = document.getElementById("wikic-results");
if (results) {
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  searchSite(box.value, 50).then(
    (found) => results.replaceChildren(...(found.length > 0 ? found : ["Nothing was found."])),
    () => results.replaceChildren("Search needs the site to be served over HTTP, as by `python3 -m http.server`."),
  );
}
