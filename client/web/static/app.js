import { act } from "./acting.js";
import "./keys.js";
import { projectOf, refresh } from "./refreshing.js";

const TYPING_MS = 120;
const OF_ONE_PROJECT = ["page", "id", "at", "first", "file"]; // the other parameters of a view survive a switch

// The browser has its key now, and a link that is copied from the address bar should let nobody in.
localStorage.setItem("key", document.querySelector("meta[name=key]").content);
const address = new URL(location);
for (const name of ["token", "ticket"]) address.searchParams.delete(name);
// Until there is a project, the page is free to show the first that comes.
if (!["", "general"].includes(projectOf(document))) address.searchParams.set("project", projectOf(document));
history.replaceState(null, "", address);

// Once a record is gone, its page leads back to the list as it was left.
function noteList() {
  const list = document.querySelector("[data-list-of]")?.dataset.listOf;
  if (list) sessionStorage[`list ${list}`] = location.href;
}
noteList();
document.addEventListener("refreshed", noteList);

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "post") {
    event.preventDefault();
    act(form, event.submitter);
  } else if (form.dataset.asYouType) {
    event.preventDefault();
    follow(form);
  }
});

let typing;
document.addEventListener("input", ({ target, target: { form } }) => {
  if (target.matches(".tick-all")) for (const box of document.querySelectorAll(".tick")) box.checked = target.checked;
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

function follow(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `?${new URLSearchParams(filled)}`);
  refresh(`#${form.dataset.asYouType}`);
}

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (!target.open || !target.matches(".drawer, .adding")) return;
    if (!target.contains(document.activeElement)) return; // a refresh has opened it again
    for (const other of document.querySelectorAll(".drawer")) other.open = other === target;
    target.querySelector("textarea, select")?.focus();
  },
  true,
);

document.querySelector("#theme").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.theme = dark ? "light" : "dark"));
});
