// Keeps a page current. The server writes all the markup, and this only moves it in.
"use strict";

const REFRESH_MS = 3000;
const live = document.getElementById("live");
const offline = document.getElementById("offline");
const filters = document.getElementById("filters");
let answeredAt = Date.now();
let asked = 0;
let timer;
let chart;

function drawChart() {
  const place = document.getElementById("chart");
  chart?.destroy();
  chart = undefined;
  if (!place) return;
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(name);
  const axis = { stroke: colour("--ink"), grid: { stroke: colour("--rule"), width: 1 } };
  const paths = uPlot.paths.stepped({ align: 1 });
  const options = {
    width: place.clientWidth,
    height: 220,
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "UTC"),
    scales: { y: { range: (plot, least, most) => [0, most + 1] } },
    axes: [axis, axis],
    cursor: { drag: { x: false } },
    series: [
      { label: "UTC" },
      { label: "Data files", stroke: colour("--data"), width: 4, paths, points: { show: false } },
      { label: "Delete files", stroke: colour("--position"), width: 2, paths, points: { show: false } },
    ],
  };
  chart = new uPlot(options, JSON.parse(place.dataset.series), place);
}

// Elements by a name that outlasts a refresh: a link keeps it even if its row moves.
function places() {
  const found = new Map();
  for (const element of live.querySelectorAll("a, button, summary, details, .scroll")) {
    let name = [element.closest("[id]").id, element.tagName, element.getAttribute("href")].join();
    while (found.has(name)) name += "+";
    found.set(name, element);
  }
  return found;
}

function show(fresh) {
  const kept = [...places()].map(([name, element]) => ({
    name,
    open: element.open,
    left: element.scrollLeft,
    focused: element === document.activeElement,
  }));
  const top = scrollY;
  const anchor = [...live.querySelectorAll("[id]")].find((each) => each.getBoundingClientRect().bottom > 0);
  const offset = anchor?.getBoundingClientRect().top;
  live.replaceChildren(...fresh.childNodes);
  drawChart();
  const now = places();
  for (const { name, open, left, focused } of kept.filter((place) => now.has(place.name))) {
    const element = now.get(name);
    if (open) element.open = true;
    if (left) element.scrollLeft = left;
    if (focused) element.focus({ preventScroll: true });
  }
  // What is in view stays there, even if a banner has come or gone above it.
  const again = top > 0 && anchor && document.getElementById(anchor.id);
  scrollTo(scrollX, again ? scrollY + again.getBoundingClientRect().top - offset : top);
}

function isBeingRead() {
  const selection = getSelection();
  return !selection.isCollapsed && live.contains(selection.anchorNode);
}

async function refresh() {
  const mine = ++asked;
  clearTimeout(timer);
  try {
    if (document.hidden) return;
    const address = location.origin + location.pathname + location.search;
    const answer = await fetch(address, { signal: AbortSignal.timeout(10000) });
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("live");
    if (!fresh) throw new Error(`HTTP ${answer.status}`);
    if (mine !== asked) return;
    offline.hidden = true;
    if (isBeingRead()) {
      document.getElementById("age").textContent = "Not refreshed while text is selected.";
    } else {
      answeredAt = Date.now();
      show(fresh);
    }
  } catch {
    const seconds = Math.round((Date.now() - answeredAt) / 1000);
    offline.textContent = `The console cannot be reached. This page is ${seconds} seconds old.`;
    offline.hidden = false;
  } finally {
    if (mine === asked) timer = setTimeout(refresh, REFRESH_MS);
  }
}

function applyFilters(event) {
  event.preventDefault();
  const given = [...new FormData(filters)].filter(([, value]) => value);
  history.replaceState(null, "", `?${new URLSearchParams(given)}`);
  refresh();
}

filters?.addEventListener("input", applyFilters);
filters?.addEventListener("change", applyFilters);
filters?.addEventListener("submit", applyFilters);

// A page that is not served by TLS or on loopback has no clipboard, so the text is selected too.
live.addEventListener("click", async ({ target }) => {
  if (!target.matches(".command button")) return;
  const command = target.previousElementSibling;
  getSelection().selectAllChildren(command);
  await navigator.clipboard?.writeText(command.textContent);
  if (navigator.clipboard) {
    getSelection().removeAllRanges();
    target.textContent = "Copied";
  }
});

addEventListener("resize", drawChart);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawChart);
document.addEventListener("visibilitychange", refresh);
drawChart();
timer = setTimeout(refresh, REFRESH_MS);
