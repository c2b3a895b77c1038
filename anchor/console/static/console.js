// Search as you type. Without this script the same form works with Enter.
const form = document.querySelector("form[role=search]");
let pending, timer;

async function search() {
  pending?.abort();
  pending = new AbortController();
  const url = `${form.action}?${new URLSearchParams(new FormData(form))}`;
  try {
    const reply = await fetch(url, { signal: pending.signal });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = page.getElementById("results") ?? page.querySelector("main"); // A refusal has no results.
    document.getElementById("results").replaceChildren(...fresh.childNodes);
    history.replaceState(null, "", url);
  } catch (error) {
    if (error.name !== "AbortError") {
      document.getElementById("results").textContent = "The console does not answer. Is it still running?";
    }
  }
}

form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(search, 120);
});

addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    form.elements.q.focus();
  }
});
