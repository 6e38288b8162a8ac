// @ts-check
// Follows edits. The page is changed in place, so that scroll, focus and typed text stay.

const POLL_MS = 1000;

/**
 * Makes `node` like `model`, and keeps as much of it as it can.
 * @param {ChildNode} node
 * @param {ChildNode} model
 * @returns {void}
 */
function patch(node, model) {
  if (node.isEqualNode(model)) return;
  if (node.nodeName !== model.nodeName || !(node instanceof Element && model instanceof Element)) {
    return node.replaceWith(model);
  }
  // What is folded is the reader's choice.
  for (const name of new Set([...node.getAttributeNames(), ...model.getAttributeNames()])) {
    const value = model.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const [olds, news] = [[...node.childNodes], [...model.childNodes]];
  // Children are paired from the end for as long as they say the same, and the others from the start.
  const words = (/** @type {ChildNode} */ child) => child.nodeName + child.textContent?.replace(/^\d+/, "");
  while (olds.length > 0 && news.length > 0 && words(olds[olds.length - 1]) === words(news[news.length - 1])) {
    patch(/** @type {ChildNode} */ (olds.pop()), /** @type {ChildNode} */ (news.pop()));
  }
  const firstOfEnd = node.childNodes[olds.length] ?? null;
  news.forEach((child, index) => (index < olds.length ? patch(olds[index], child) : node.insertBefore(child, firstOfEnd)));
  for (const child of olds.slice(news.length)) child.remove();
}

/**
 * Cited lines that are in view stay where they are, even if they have moved in their file.
 * @param {HTMLElement} model
 * @returns {void}
 */
function showAnew(model) {
  const citedTop = () => document.getElementById("cited")?.getBoundingClientRect().top;
  const before = citedTop();
  patch(/** @type {HTMLElement} */ (document.getElementById("wikic-main")), model);
  const after = citedTop();
  if (before !== undefined && after !== undefined && before >= 0 && before < innerHeight) scrollBy(0, after - before);
  styleMath();
  markTarget();
}

/**
 * @returns {Promise<string>} Why the page may be out of date, or nothing.
 */
async function followEdits() {
  const reply = await fetch("/version", { redirect: "manual" });
  if (reply.status === 401 || reply.type === "opaqueredirect") return "Signed out: reload to sign in.";
  if (!reply.ok) return "The project cannot be read: reload to see why.";
  if ((await reply.text()) === document.body.dataset.version) return "";
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const model = page.getElementById("wikic-main");
  if (!model || !page.body.dataset.version) return "The page cannot be read: reload to see why.";
  showAnew(model);
  document.title = page.title;
  document.body.dataset.version = page.body.dataset.version;
  return "";
}

/** @returns {Promise<void>} */
async function poll() {
  if (!document.hidden) {
    const trouble = await followEdits().catch(() => "Connection lost: trying again.");
    const line = /** @type {HTMLElement} */ (document.getElementById("wikic-status"));
    const text = trouble && `${trouble} What you see may be out of date.`;
    if (line.textContent !== text) line.textContent = text;
  }
  setTimeout(poll, POLL_MS);
}

if (document.body.dataset.version) setTimeout(poll, document.body.dataset.version === "unfinished" ? 0 : POLL_MS);
