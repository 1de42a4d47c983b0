import "./keys.js";
import { act, notify, refresh } from "./updating.js";

const POLL_MS = 2000;
const TYPING_MS = 120;
const OF_ONE_PROJECT = ["page", "id", "at", "file"]; // the other parameters of a view survive a switch

// The browser has its key now, and a link that is copied from the address bar should let nobody in.
localStorage.setItem("key", document.querySelector("meta[name=key]").content);
const address = new URL(location);
for (const name of ["token", "ticket"]) address.searchParams.delete(name);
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
  }
});

// In a closed list, each arrow or letter changes the choice. Those wait for Enter.
const switcher = document.querySelector(".switcher select");
let stepping = false;
switcher.addEventListener("keydown", ({ key }) => {
  stepping = key !== "Enter" && key !== " ";
  if (key === "Enter") switchProject();
});
for (const name of ["keyup", "pointerdown"]) switcher.addEventListener(name, () => (stepping = false));
switcher.addEventListener("change", () => stepping || switchProject());
switcher.addEventListener("blur", () => switcher.form.reset());

function switchProject() {
  if (switcher.selectedOptions[0].defaultSelected) return;
  const query = new URLSearchParams(location.search);
  for (const name of OF_ONE_PROJECT) query.delete(name);
  query.set("project", switcher.value);
  location.assign(`${switcher.form.action}?${query}`);
}

for (const wide of document.querySelectorAll("[data-centred]")) {
  wide.scrollLeft = (wide.scrollWidth - wide.clientWidth) / 2;
}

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
