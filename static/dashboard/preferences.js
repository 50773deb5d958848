// The theme, the language and the time zone live in cookies, so that the server draws each page right the first time.

function remember(name, value) {
  document.cookie = `dutchbook_${name}=${value}; path=/; max-age=31536000; samesite=lax`;
}

remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);

document.querySelector("[data-switch-theme]")?.addEventListener("click", () => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  // Going back to the system's theme means following it again.
  root.dataset.theme = next === system ? "" : next;
  remember("theme", root.dataset.theme);
});

document.querySelector("[data-switch-language]")?.addEventListener("click", ({ currentTarget }) => {
  remember("language", currentTarget.lang);
  // A reload would send again the form that led to this page.
  location.replace(location.pathname + location.search);
});
