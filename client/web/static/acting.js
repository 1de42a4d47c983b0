// The one way in which a page changes anything: one act at a time, each once, told, and open to undoing.

import { GONE, refresh, send, showBanner, withCode } from "./refreshing.js";

const NOTICE_MS = 8000;
const DOUBLE_CLICK = { ms: 700, pixels: 12 };

const toast = document.querySelector("#toast");
const asking = document.querySelector("#asking");
const undoButton = document.querySelector("#undo");
let underWay = null;
let lastClick = null;
let fading;

// The steps are the server's. A tab keeps only their names, and so can undo across its pages.
const steps = () => JSON.parse(sessionStorage.steps ?? "[]");

function keepSteps(names) {
  sessionStorage.steps = JSON.stringify(names);
  undoButton.hidden = !names.length;
}

// By the second half of a double click, another row or another button is under the pointer.
document.addEventListener(
  "click",
  (event) => {
    const { clientX: x, clientY: y, timeStamp: at, target, detail } = event;
    if (!detail) return; // it came from the keyboard
    const isNear = lastClick && Math.hypot(x - lastClick.x, y - lastClick.y) < DOUBLE_CLICK.pixels;
    const isSecond = isNear && at - lastClick.at < DOUBLE_CLICK.ms;
    if (isSecond) {
      event.preventDefault();
      event.stopPropagation();
    }
    const button = target.closest("button");
    if (isSecond || button?.form?.method === "post" || button?.matches(".undoing")) lastClick = { x, y, at };
  },
  true,
);

// What is asked while an act is under way was meant for a page that is about to change.
export function act(form, submitter) {
  if (underWay) return;
  form.dataset.once ??= crypto.randomUUID();
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new URLSearchParams([...new FormData(form, submitter), ["once", form.dataset.once]]);
  inTurn(async () => {
    const done = await post(url, body);
    if (done.question) return ask(done.question);
    if (done.step) keepSteps([...steps(), done.step]);
    if (!done.error) delete form.dataset.once;
    asking.close();
    await follow(done, form);
  });
}

// Asked for during an act, it waits and undoes that one.
export async function undo() {
  await underWay;
  if (underWay || !steps().length) return;
  inTurn(async () => {
    const step = steps().at(-1);
    const done = await post("/actions/undo", new URLSearchParams({ step, once: `undo ${step}` }));
    if (!done.mayPass) keepSteps(steps().slice(0, -1));
    await follow({ ...done, wasUndo: true });
  });
}

function inTurn(work) {
  document.body.ariaBusy = "true";
  underWay = work().finally(() => (underWay = document.body.ariaBusy = null));
}

async function post(url, body) {
  const response = await send(url, { method: "POST", body }).catch(() => null);
  if (!response || response.status === 401) return { error: GONE, mayPass: true };
  if (response.headers.get("Content-Type").includes("html")) return { question: await response.text() };
  const done = await response.json().catch(() => ({ error: "The server failed. See logs/ui.log." }));
  return { ...done, mayPass: response.status === 503 };
}

function ask(html) {
  asking.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
  if (!asking.open) asking.showModal();
  asking.querySelector("[autofocus]").focus();
}

async function follow(done, form) {
  if (done.farewell) return showBanner(done.farewell);
  const { subject, list } = document.querySelector("[data-subject]")?.dataset ?? {};
  const go = done.gone?.includes(subject) ? (sessionStorage[`list ${list}`] ?? list) : done.go;
  if (go) {
    sessionStorage.notice = JSON.stringify({ notice: done.notice, step: done.step, wasUndo: done.wasUndo });
    return go === "." ? location.reload() : location.assign(go);
  }
  if (!done.mayPass) await keepingWhatIsTyped(done.error ? null : form, () => refresh("main"));
  notify(done);
}

// The page is replaced, but for what was typed into any form other than the one that is now saved.
async function keepingWhatIsTyped(saved, change) {
  const fields = () => [...document.querySelectorAll("main :is(textarea, select, input:not([type=hidden]))")];
  const nameOf = (field) => `${field.form?.getAttribute("id")} ${field.name} ${field.dataset.record}`;
  const typed = new Map(
    fields()
      .filter((field) => field.form !== saved && isChanged(field))
      .map((field) => [nameOf(field), field]),
  );
  const controls = () => [...document.querySelectorAll("main > .actions > *")];
  const at = controls().findIndex((control) => control.contains(saved ?? document.activeElement));
  saved?.closest("details")?.removeAttribute("open");
  await change();
  for (const field of fields()) {
    const earlier = typed.get(nameOf(field));
    const property = field.type === "checkbox" ? "checked" : "value";
    if (earlier) field[property] = earlier[property];
  }
  // The button that was pressed is replaced, and the keyboard would start again from the top of the page.
  controls()[at]?.querySelector("summary, button").focus();
}

function isChanged(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  return field.selectedOptions ? !field.selectedOptions[0]?.defaultSelected : field.value !== field.defaultValue;
}

function notify({ notice, error, step, wasUndo }) {
  const text = error ?? notice;
  toast.className = error ? "failed" : "";
  toast.replaceChildren(error ? withCode(text) : text);
  if (step || (wasUndo && steps().length)) {
    const textContent = step ? "Undo" : "Undo the one before";
    toast.append(Object.assign(document.createElement("button"), { textContent, className: "undoing", onclick: undo }));
  }
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), NOTICE_MS + 40 * text.length);
}

undoButton.addEventListener("click", undo);
keepSteps(steps());
if (sessionStorage.notice) notify(JSON.parse(sessionStorage.notice));
delete sessionStorage.notice;
