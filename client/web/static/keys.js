// The keyboard. A row is marked by having the focus, and selected by its tick.

import { undo } from "./acting.js";

const rows = () => [...document.querySelectorAll("[data-row]")];
const selected = () => document.activeElement.closest("[data-row]");
let position = 0;
let isInRows = false;
let going = false;

function select(at) {
  const all = rows();
  position = Math.max(0, Math.min(at, all.length - 1));
  all[position]?.focus();
}

// After an act, the row that has taken the place of the marked one is marked.
function keepPlace({ detail }) {
  const isLost = !detail?.polling && document.activeElement === document.body;
  if (isLost && (isInRows || document.querySelector("[data-select-first]"))) select(position);
}

// With nothing ticked, a key of the list's toolbar is for the marked row.
function forTicked(control) {
  if (!document.querySelector(".tick:checked")) selected()?.querySelector(".tick")?.click();
  control.matches("select") ? control.focus() : control.click();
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
  x: () => selected()?.querySelector(".tick")?.click(),
  "*": () => document.querySelector(".tick-all")?.click(),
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
  if (key === "Enter" && target.matches("select[data-key]")) return clicking(target.nextElementSibling);
  if (target.matches("input:not([type=checkbox]), textarea, select")) {
    if (key === "ArrowDown" && target.type === "search") return () => select(0);
    return key === "Escape" && (() => target.blur());
  }
  if (target.closest("dialog")) return null;
  if (going) {
    going = false;
    return clicking(document.querySelector(`[data-go="${CSS.escape(key)}"]`));
  }
  if (key === "Enter") return target === selected() && clicking(target.querySelector("summary:not(.why *), a"));
  if (key === "u") return () => repeat || undo();
  const tool = document.querySelector(`.toolbar [data-key="${CSS.escape(key)}"]`);
  if (tool) return () => repeat || forTicked(tool);
  return clicking(selected()?.querySelector(`[data-key="${CSS.escape(key)}"]`)) || commands[key];
}

document.addEventListener("keydown", (event) => {
  const command = !(event.ctrlKey || event.metaKey || event.altKey) && commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
});
document.addEventListener("focusin", ({ target }) => {
  if (selected()) position = rows().indexOf(selected());
  if (!target.closest(".toolbar, dialog, #toast")) isInRows = Boolean(selected());
});
document.addEventListener("refreshed", keepPlace);
document.querySelector("#help").addEventListener("click", commands["?"]);
keepPlace({});
