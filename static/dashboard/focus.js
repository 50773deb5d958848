// When what has the focus is swapped away or hidden, the focus stays as near to it as it can.

// What last had the focus, and then all that contained it.
let trail = [];

function canTakeFocus(element) {
  return element?.isConnected && !element.closest("[inert]") && element.checkVisibility();
}

function standInFor(element) {
  const now = element.isConnected ? element : document.getElementById(element.id);
  return now?.matches("details") ? now.querySelector("summary") : now;
}

export function keepFocus() {
  const [last] = trail;
  const hasMovedOn = ![document.body, last].includes(document.activeElement);
  if (!last || hasMovedOn || canTakeFocus(last)) return;
  // Never a neighbour: a key that was meant for one card must not approve the next.
  const heir = trail.filter((element) => element.id).map(standInFor).find(canTakeFocus);
  if (heir?.tabIndex < 0) heir.tabIndex = -1;
  heir?.focus({ preventScroll: true });
}

document.addEventListener("focusin", (event) => (trail = event.composedPath().filter((node) => node instanceof Element)));
document.addEventListener("pointerdown", () => (trail = []));
for (const swapped of ["region:swapped", "htmx:afterSettle"]) document.addEventListener(swapped, keepFocus);
