// A double click, or Enter pressed twice, sends one request. The second would be refused because the first worked.

// An htmx button ignores the same request for this long after it succeeded.
const REPEAT_MS = 1500;
// A form whose answer never came, as when loading was stopped, may be sent again after this long.
const PATIENCE_MS = 20000;

let sent = new WeakMap();

function isRepeat(element, what) {
  const last = sent.get(element);
  return last?.what === what && Date.now() < last.until;
}

function requestOf({ path, formData }) {
  return `${path}?${new URLSearchParams(formData)}`;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const what = String(new URLSearchParams(new FormData(form, event.submitter)));
  if (isRepeat(form, what)) event.preventDefault();
  else sent.set(form, { what, until: Date.now() + PATIENCE_MS });
});

document.addEventListener("htmx:beforeRequest", (event) => {
  const { elt, requestConfig, xhr } = event.detail;
  if (requestConfig.verb !== "post") return;
  const what = requestOf(requestConfig);
  if (isRepeat(elt, what)) return event.preventDefault();
  // On readystatechange, because htmx starts a queued request as soon as this one has loaded.
  xhr.addEventListener("readystatechange", () => {
    if (xhr.readyState !== XMLHttpRequest.DONE || xhr.status !== 200) return;
    sent.set(elt, { what, until: Date.now() + (xhr.getResponseHeader("HX-Redirect") ? PATIENCE_MS : REPEAT_MS) });
  });
});

// The Back button brings a page back as it was left.
addEventListener("pageshow", () => (sent = new WeakMap()));
