// The keyboard. A row is selected by having the focus.

const rows = () => [...document.querySelectorAll("[data-row]")];
const selected = () => document.activeElement.closest("[data-row]");
let position = 0;
let going = false;

function select(at) {
  const all = rows();
  position = Math.max(0, Math.min(at, all.length - 1));
  all[position]?.focus();
}

function selectForReview() {
  if (document.querySelector("[data-select-first]")) select(position);
}

function search() {
  const box = document.querySelector("input[type=search]");
  box ? box.select() : document.querySelector("[data-go=f]").click();
}

const commands = {
  "/": search,
  "?": () => document.querySelector("#keys").showModal(),
  g: () => (going = true),
  j: () => select(rows().indexOf(selected()) + 1),
  k: () => select(rows().indexOf(selected()) - 1),
  u: () => document.querySelector("#toast button")?.click(),
};

function close(form) {
  form.open = false;
  form.querySelector("summary").focus();
}

function commandFor({ key, target, repeat }) {
  // A key that is held down must not settle row after row.
  const clicking = (element) => element && (() => repeat || element.click());
  const form = target.closest(".drawer[open], .adding[open]");
  if (key === "Escape" && form) return () => close(form);
  if (target.matches("input, textarea, select")) {
    if (key === "ArrowDown" && target.type === "search") return () => select(0);
    return key === "Escape" && (() => target.blur());
  }
  if (target.closest("dialog")) return null;
  if (going) {
    going = false;
    return clicking(document.querySelector(`[data-go="${CSS.escape(key)}"]`));
  }
  if (key === "Enter") return target === selected() && clicking(target.querySelector("summary:not(.why *), a"));
  return clicking(selected()?.querySelector(`[data-key="${CSS.escape(key)}"]`)) || commands[key];
}

document.addEventListener("keydown", (event) => {
  const command = !(event.ctrlKey || event.metaKey || event.altKey) && commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
});
document.addEventListener("focusin", () => selected() && (position = rows().indexOf(selected())));
document.addEventListener("refreshed", selectForReview);
document.querySelector("#help").addEventListener("click", commands["?"]);
selectForReview();
