// Applying a region's new HTML without wiping what is typed, or moving a button under a finger.

// After a touch, a key or a move of the mouse in a [data-steady] list, its items keep their places this long.
const HOLD_MS = 3000;
// A button that has just appeared or moved ignores the pointer for longer than a person takes to react.
const MOVED_MS = 700;
const TYPED = 'textarea, select, input:not([type="hidden"])';

const postponed = new Map();
let lastTouch = { at: 0 };

for (const type of ["pointerdown", "pointermove", "keydown"]) {
  addEventListener(type, ({ target }) => {
    const list = target.closest?.("[data-steady]");
    if (list) lastTouch = { list, at: Date.now() };
  }, { passive: true });
}

// Idiomorph would also skip the children of a card that has the focus, and so leave its old terms showing.
Object.defineProperty(Idiomorph.defaults, "ignoreActiveValue", { get: () => document.activeElement.matches(TYPED) });
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name, element) => {
  if (name === "value" || name === "checked") return !element.matches(TYPED);
  if (name === "tabindex") return element !== document.activeElement;
  return name !== "open" && name !== "data-moved";
};

function isHeld(list) {
  const aimedAt = matchMedia("(hover: hover)").matches && list.querySelector(".button:hover");
  const touched = lastTouch.list === list && Date.now() - lastTouch.at < HOLD_MS;
  return Boolean(aimedAt || touched || list.querySelector(":scope > :not([inert]) .menu[open]"));
}

// Rewrite `next` so that it has the items of `list` in their places: the gone ones dimmed, the new ones last.
function keepPlaces(list, next) {
  const coming = new Map([...next.children].map((item) => [item.id, item]));
  const kept = [...list.children].map((item) => {
    const replacement = coming.get(item.id);
    coming.delete(item.id);
    return replacement ?? Object.assign(item.cloneNode(true), { inert: true });
  });
  next.replaceChildren(...kept, ...coming.values());
}

function placesOfButtons() {
  const buttons = [...document.querySelectorAll("main [data-needs-socket]")];
  return new Map(buttons.map((button) => [button, button.getBoundingClientRect().top]));
}

function guardMovedButtons(before) {
  for (const [button, top] of placesOfButtons()) {
    if (Math.abs(before.get(button) - top) < 4) continue;
    const stamp = (button.dataset.moved = String(performance.now()));
    setTimeout(() => button.dataset.moved === stamp && delete button.dataset.moved, MOVED_MS);
  }
}

// Options are morphed in place, so a choice is kept by its value. One that has gone leaves nothing chosen.
function keepChoices(region) {
  const choices = [...region.querySelectorAll("select")].map((select) => [select, select.value]);
  return () => choices.forEach(([select, value]) => (select.value = value));
}

export function swap(name, html) {
  const region = document.getElementById(`region-${name}`);
  if (!region) return;
  const next = Object.assign(document.createElement("template"), { innerHTML: html });
  const list = region.querySelector("[data-steady]");
  const nextList = next.content.querySelector("[data-steady]");
  postponed.delete(name);
  if (list && nextList && isHeld(list)) {
    keepPlaces(list, nextList);
    postponed.set(name, { html, list });
  }
  const before = placesOfButtons();
  const restoreChoices = keepChoices(region);
  htmx.swap(region, next.innerHTML, { swapStyle: "morph:innerHTML", settleDelay: 0 }, { contextElement: region });
  restoreChoices();
  document.dispatchEvent(new Event("region:swapped"));
  guardMovedButtons(before);
}

export function swapPostponed() {
  for (const [name, { html, list }] of [...postponed]) {
    if (!isHeld(list)) swap(name, html);
  }
}
