// Refreshing parts of a page. Only the server's own HTML is ever inserted.

export const GONE = "The web UI has stopped. Run `afterword ui` to open it again.";
const POLL_MS = 2000;

const banner = document.querySelector("#banner");
const asSent = new WeakMap(); // an element's HTML before the user opened or closed anything in it
let latest = 0;

for (const row of document.querySelectorAll("[data-live] > *")) asSent.set(row, row.outerHTML);

export function send(url, { headers, ...options }) {
  return fetch(url, { ...options, headers: { ...headers, Authorization: `Bearer ${localStorage.getItem("key")}` } });
}

export const projectOf = (page) => page.querySelector("meta[name=project]").content;

export async function refresh(selector, { url = location, polling = false } = {}) {
  const turn = polling ? latest : ++latest;
  const response = await send(url, { headers: polling ? { "X-Polling": "1" } : {} }).catch(() => null);
  const page = new DOMParser().parseFromString(response ? await response.text() : "", "text/html");
  if (turn !== latest) return; // a later request has overtaken it
  const problem = page.querySelector("#problem h1");
  const showsProblem = document.querySelector("#problem");
  if (!response?.ok && !(problem && (selector === "main" || showsProblem))) {
    return showBanner(problem ? `${problem.textContent}. ${page.querySelector("#problem p").textContent}` : GONE);
  }
  if (response.ok && (showsProblem || projectOf(page) !== projectOf(document))) return location.reload();
  if (response.redirected && !polling) history.replaceState(null, "", response.url);
  showBanner("");
  const following = polling && atTheEndOfATimeline();
  for (const part of document.querySelectorAll(selector)) {
    const fresh = page.getElementById(part.id);
    if (fresh && !(polling && part.matches("select:focus"))) update(part, fresh, { keeping: polling });
  }
  if (following) scrollTo(0, document.body.scrollHeight);
  document.dispatchEvent(new CustomEvent("refreshed", { detail: { polling } }));
}

function atTheEndOfATimeline() {
  return document.querySelector(".timeline") && scrollY > 0 && scrollY + innerHeight >= document.body.scrollHeight - 2;
}

// Unchanged children stay where they are, and so keep their focus and selection. What was open stays so.
function update(part, fresh, { keeping }) {
  const old = new Map(keeping ? [...part.children].map((child) => [asSent.get(child), child]) : []);
  const folds = [...part.querySelectorAll("details[id]")].map(({ id, open }) => [id, open]);
  const focused = keeping && part.contains(document.activeElement) && document.activeElement.closest("[data-row]");
  const wanted = [...fresh.children].map((child) => {
    const kept = old.get(child.outerHTML) ?? child;
    asSent.set(kept, child.outerHTML);
    return kept;
  });
  for (const child of [...part.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, at) => part.children[at] === child || part.insertBefore(child, part.children[at] ?? null));
  for (const [id, open] of folds) document.getElementById(id)?.toggleAttribute("open", open);
  if (focused && !focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
}

// Afterword's messages put commands in backticks.
export function withCode(text) {
  const code = (textContent) => Object.assign(document.createElement("code"), { textContent });
  const line = document.createElement("span");
  line.append(...text.split("`").map((piece, at) => (at % 2 ? code(piece) : piece)));
  return line;
}

export function showBanner(text) {
  banner.hidden = !text;
  const line = withCode(text);
  if (banner.textContent !== line.textContent) banner.replaceChildren(line); // or it is read out at each poll
}

// A page with nothing live of its own still follows its frame: a stopped stack, a pause, a new project.
function watched() {
  if (!document.querySelector("main [data-live], #problem")) {
    return `/frame?${new URLSearchParams({ project: projectOf(document) })}`;
  }
  const url = new URL(location);
  const first = document.querySelector("[data-first]")?.dataset.first;
  if (first) url.searchParams.set("first", first);
  return url;
}

async function poll() {
  if (!document.hidden) await refresh("[data-live]", { url: watched(), polling: true });
  setTimeout(poll, POLL_MS);
}
setTimeout(poll, POLL_MS);
