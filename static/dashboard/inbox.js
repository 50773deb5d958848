// The inbox's keyboard shortcuts and bulk approval.

const bulk = document.getElementById("bulk");
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

function moveFocus(step) {
  const all = [...document.querySelectorAll(".card")];
  const here = all.indexOf(document.activeElement.closest(".card"));
  const ahead = step > 0 ? all.slice(here + 1) : all.slice(0, Math.max(here, 0)).reverse();
  ahead.find((card) => !card.inert)?.focus();
}

// A key acts only on the card that has the focus, and the focus never moves by itself.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches('textarea, select, input:not([type="checkbox"])');
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/.test(event.key)) return;
  if (event.key === "j" || event.key === "k") return moveFocus(event.key === "j" ? 1 : -1);
  const control = event.target.closest(".card")?.querySelector(`[data-key="${event.key}"]:not([data-moved])`);
  if (!control || event.repeat) return;
  event.preventDefault();
  control.click();
});

function showSelection() {
  const picked = [...document.querySelectorAll(".card:not([inert]) .pick:checked")];
  const cost = picked.reduce((sum, pick) => sum + Number(pick.dataset.cost), 0);
  bulk.hidden = picked.length === 0;
  bulk.textContent = bulk.dataset.label.replace("{count}", picked.length).replace("{cost}", dollars.format(cost));
}

if (bulk) {
  document.addEventListener("change", showSelection);
  document.addEventListener("region:swapped", showSelection);
}
