import "./keys.js";
import { act, notify, refresh } from "./updating.js";

const POLL_MS = 2000;
const TYPING_MS = 120;

// The cookie has it now, and a link that is copied from the address bar should not.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);

if (sessionStorage.notice) notify(sessionStorage.notice);
delete sessionStorage.notice;

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "post") {
    event.preventDefault();
    act(form.action, form);
  } else if (form.dataset.asYouType) {
    event.preventDefault();
    follow(form);
  }
});

let typing;
document.addEventListener("input", ({ target: { form } }) => {
  if (form?.dataset.asYouType) {
    clearTimeout(typing);
    typing = setTimeout(follow, TYPING_MS, form);
  } else if (form && "submitOnChange" in form.dataset) {
    form.submit();
  }
});

function follow(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `?${new URLSearchParams(filled)}`);
  refresh(`#${form.dataset.asYouType}`);
}

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (!target.open || !target.matches(".drawer, .adding")) return;
    for (const other of document.querySelectorAll(".drawer")) other.open = other === target;
    target.querySelector("textarea")?.focus();
  },
  true,
);

document.querySelector("#theme").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.theme = dark ? "light" : "dark"));
});

async function poll() {
  const watching = document.querySelector("[data-live]") || !document.querySelector("#banner").hidden;
  if (watching && !document.hidden) await refresh("[data-live]", { polling: true });
  setTimeout(poll, POLL_MS);
}
setTimeout(poll, POLL_MS);
