// Ages and countdowns, by the desk's clock: a phone's own may be wrong.

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];
const relative = new Intl.RelativeTimeFormat(document.documentElement.lang, { style: "narrow" });
let skew = 0;

export function setClock(now) {
  skew = Date.parse(now) - Date.now();
}

function inWords(seconds) {
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= 1.5 * size) ?? ["second", 1];
  return relative.format(Math.round(seconds / size) || -0, unit);
}

function asCountdown(seconds) {
  const left = Math.max(0, Math.floor(seconds));
  const [hours, minutes] = [Math.floor(left / 3600), Math.floor(left / 60) % 60];
  const parts = hours ? [hours, minutes, left % 60] : [minutes, left % 60];
  return parts.map((part, place) => String(part).padStart(place ? 2 : 1, "0")).join(":");
}

export function tick() {
  for (const time of document.querySelectorAll('time[data-ticks]:not([data-ticks=""])')) {
    const seconds = (Date.parse(time.dateTime) - Date.now() - skew) / 1000;
    const counting = time.dataset.ticks === "countdown";
    const text = counting ? asCountdown(seconds) : inWords(seconds);
    if (time.textContent !== text) time.textContent = text;
    time.classList.toggle("loss", counting && seconds < 60);
  }
}
