// Sending forms and refreshing parts of a page. Only the server's own HTML is ever inserted.

const NOTICE_MS = 8000;
const GONE = "The web UI has stopped. Run `afterword ui` to open it again.";

const toast = document.querySelector("#toast");
const banner = document.querySelector("#banner");
const asSent = new WeakMap(); // an element's HTML before the user opened or closed anything in it
let latest = 0;
let fading;

for (const row of document.querySelectorAll("[data-live] > *")) asSent.set(row, row.outerHTML);

function send(url, { headers, ...options }) {
  return fetch(url, { ...options, headers: { ...headers, Authorization: `Bearer ${localStorage.getItem("key")}` } });
}

export async function refresh(selector, { polling = false } = {}) {
  const turn = polling ? latest : ++latest;
  const response = await send(location, { headers: polling ? { "X-Polling": "1" } : {} }).catch(() => null);
  const page = new DOMParser().parseFromString(response ? await response.text() : "", "text/html");
  if (turn !== latest) return; // a later request has overtaken it
  const problem = page.querySelector("#problem h1");
  if (!response?.ok && !(problem && selector === "main")) {
    return showBanner(problem ? `${problem.textContent}. ${page.querySelector("#problem p").textContent}` : GONE);
  }
  showBanner("");
  const following = polling && atTheEndOfATimeline();
  for (const part of document.querySelectorAll(selector)) {
    const fresh = page.getElementById(part.id);
    if (fresh) update(part, fresh, { keeping: polling });
  }
  if (following) scrollTo(0, document.body.scrollHeight);
  document.dispatchEvent(new Event("refreshed"));
}

function atTheEndOfATimeline() {
  return document.querySelector(".timeline") && scrollY > 0 && scrollY + innerHeight >= document.body.scrollHeight - 2;
}

// Unchanged children stay where they are, and so keep their focus and selection.
function update(part, fresh, { keeping }) {
  const old = new Map(keeping ? [...part.children].map((child) => [asSent.get(child), child]) : []);
  const wanted = [...fresh.children].map((child) => {
    const kept = old.get(child.outerHTML) ?? child;
    asSent.set(kept, child.outerHTML);
    return kept;
  });
  for (const child of [...part.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, at) => part.children[at] === child || part.insertBefore(child, part.children[at] ?? null));
}

// A form that fails stays as it was typed.
export async function act(url, form) {
  if (form?.ariaBusy) return;
  if (form) form.ariaBusy = "true";
  const body = form && new URLSearchParams(new FormData(form));
  const done = await send(url, { method: "POST", body })
    .then((response) => (response.status === 401 ? { error: GONE } : response.json()))
    .catch(() => ({ error: GONE }));
  if (done.go) {
    sessionStorage.notice = done.notice;
    return done.go === "." ? location.reload() : location.assign(done.go);
  }
  if (done.notice) await keepingFocus(form, () => refresh("main"));
  if (form) form.ariaBusy = null;
  if (done.farewell) showBanner(done.farewell);
  else notify(done.error ?? done.notice, done);
}

// The button that was pressed is replaced, and the keyboard would start again from the top of the page.
async function keepingFocus(form, change) {
  const controls = () => [...document.querySelectorAll("main > .actions > *")];
  const at = controls().findIndex((control) => control.contains(form));
  await change();
  controls()[at]?.querySelector("summary, button").focus();
}

// Afterword's messages put commands in backticks.
function withCode(text) {
  const code = (textContent) => Object.assign(document.createElement("code"), { textContent });
  const line = document.createElement("span");
  line.append(...text.split("`").map((piece, at) => (at % 2 ? code(piece) : piece)));
  return line;
}

export function notify(text, { undo, error } = {}) {
  toast.className = error ? "failed" : "";
  toast.replaceChildren(withCode(text));
  if (undo) {
    const button = Object.assign(document.createElement("button"), { textContent: "Undo", onclick: () => act(undo) });
    toast.append(button);
  }
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), NOTICE_MS + 40 * text.length);
}

function showBanner(text) {
  banner.hidden = !text;
  const line = withCode(text);
  if (banner.textContent !== line.textContent) banner.replaceChildren(line); // or it is read out at each poll
}
