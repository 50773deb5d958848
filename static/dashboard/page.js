// What every page behind the login does: stay current, show toasts, and say when it is cut off.

import { keepFocus } from "./focus.js";
import { connect } from "./socket.js";
import { swap, swapPostponed } from "./swaps.js";
import { setClock, tick } from "./times.js";

const TOAST_MS = { success: 4000, error: 15000 };
const title = document.title;
const toasts = document.getElementById("toasts");
const lost = document.getElementById("lost");
const currentTab = document.querySelector(".place-tabs [aria-current]");

// An address that named no agent now names the one shown, so that a reload or a bookmark shows it again.
if (document.body.dataset.address) history.replaceState(history.state, "", document.body.dataset.address + location.hash);

function refresh() {
  tick();
  const waiting = Number(document.querySelector("[data-waiting]").dataset.waiting);
  document.getElementById("waiting").textContent = waiting || "";
  document.title = waiting ? `(${waiting}) ${title}` : title;
  for (const button of document.querySelectorAll("[data-needs-socket]")) button.disabled = !lost.hidden;
}

function setLost(isLost) {
  lost.hidden = !isLost;
  document.body.dataset.connected = !isLost;
  refresh();
}

function fade(toast) {
  toast.addEventListener("click", () => toast.remove());
  setTimeout(() => toast.remove(), toast.matches(".error") ? TOAST_MS.error : TOAST_MS.success);
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(except);
  keepFocus();
}

const socket = connect(document.body.dataset.socket, {
  onLost: () => setLost(true),
  onMessage({ regions, now }) {
    setClock(now);
    for (const [name, html] of Object.entries(regions)) swap(name, html);
    setLost(false);
  },
});

// A refusal comes with an error status, and with a toast that says why.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr?.getResponseHeader("HX-Retarget")) Object.assign(detail, { shouldSwap: true, isError: false });
});
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, () => toasts.append(document.getElementById("no-answer").content.cloneNode(true)));
}
// A form with data-ask-if asks its question only while something in it matches that selector.
document.addEventListener("htmx:confirm", (event) => {
  const { elt, issueRequest } = event.detail;
  if (!elt.dataset.askIf || elt.querySelector(elt.dataset.askIf)) return;
  event.preventDefault();
  issueRequest(true);
});
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.requestConfig.verb !== "post") return;
  if (detail.xhr.status === 200) closeMenus(null);
  socket.lookAgain();
});
document.addEventListener("htmx:afterSettle", tick);
document.addEventListener("region:swapped", refresh);

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  const choice = target.closest("[data-switch-agent]");
  const section = currentTab ?? document.querySelector(".sidebar [aria-current]");
  if (choice && section) choice.href = `${section.pathname}?agent=${choice.dataset.switchAgent}`;
});
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  document.querySelector(".menu[open] > summary")?.focus();
  closeMenus(null);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  document.querySelector('[role="search"] input')?.focus();
});
document.addEventListener("toggle", ({ target }) => {
  if (target.matches(".menu[open]")) target.querySelector('input:not([type="hidden"])')?.focus();
  if (target.matches("#switcher[open]")) socket.lookAgain();
}, true);

new MutationObserver((changes) => {
  for (const node of changes.flatMap((change) => [...change.addedNodes])) if (node.matches?.(".toast")) fade(node);
}).observe(toasts, { childList: true });
[...toasts.children].forEach(fade);

currentTab?.scrollIntoView({ block: "nearest", inline: "center" });
setClock(document.body.dataset.now);
refresh();
setInterval(() => {
  tick();
  swapPostponed();
}, 500);
