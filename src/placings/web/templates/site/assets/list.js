// Search, filter and sort a rating list. The whole list loads only when a reader does one of these.
"use strict";

const PAGE = 100;
const table = document.querySelector("#list");
const filters = document.querySelector("#filters");
const more = document.querySelector("#more");
const found = document.querySelector("#found");
const h1 = document.querySelector("h1");
const title = h1.textContent;
const headings = [...table.tHead.rows[0].cells];
const asked = new URLSearchParams(location.search);
const collator = new Intl.Collator(undefined, { numeric: true });
const isText = (key) => ["label", "country", "last_played"].includes(key);
const number = (text) => parseFloat(String(text).replace("−", "-"));
let sort = asked.get("sort") ?? "";  // a column, after "-" if the largest come first
let selection;  // the players whom the filters leave, in their order
let limit = Math.max(PAGE, parseInt(asked.get("rows")) || 0);

const shows = {
  "": () => true,
  ranked: (player) => player.rank,
  provisional: (player) => player.status === "provisional",
  active: (player) => player.status !== "inactive",
  inactive: (player) => player.status === "inactive",
};

const cells = {
  rank: ({ rank, atHome }) => atHome ? [atHome, " ", element("small", { title: "In the whole list" }, `(${rank})`)] : [rank],
  label: (player) => [playerLink(player), ...marks(player)],
  shown: ({ tier, shown }) => [tier || "Placement", " ", element("small", {}, shown)],
  rating: ({ rating, deviation }) =>
    [rating || "–", ...(deviation ? [" ", element("small", {}, `±${deviation}`)] : [])],
  span: () => [],
  change: ({ change }) =>
    [element("span", { className: { "+": "up", "−": "down" }[change[0]] ?? "quiet" }, change)],
  matches: ({ matches }) => [matches.toLocaleString("en")],
};

function row(player) {
  return element("tr", {}, ...headings.map(({ className, dataset: { key } }) =>
    element("td", { className }, ...(cells[key]?.(player) ?? [player[key]]))));
}

// Each rating as a dot on a bar of one deviation either way, on a scale that suits the rows on show.
function drawBars() {
  const bars = [...table.querySelectorAll("td.span")].map((cell) => {
    const [rating, deviation = 0] = cell.previousSibling.textContent.split("±").map(number);
    return { cell, rating, deviation };
  }).filter(({ rating }) => !Number.isNaN(rating));
  const ordered = (key) => bars.map((bar) => bar[key]).sort((a, b) => a - b);
  const ratings = ordered("rating");
  const usual = ordered("deviation")[bars.length >> 1];
  const [least, most] = [ratings[0] - usual, ratings.at(-1) + usual];
  const at = (value) => `${100 * Math.min(Math.max((value - least) / (most - least || 1), 0), 1)}%`;
  for (const { cell, rating, deviation } of bars) {
    const style = `--from:${at(rating - deviation)};--at:${at(rating)};--to:${at(rating + deviation)}`;
    cell.replaceChildren(element("span", { style }));
  }
}

// Players with nothing in the column come last, whichever way it is sorted.
function sorted(players, key, sign) {
  const value = (player) => isText(key) ? player[key] || NaN : number(player[key]);
  const compare = isText(key) ? collator.compare : (a, b) => a - b;
  const pairs = players.map((player) => [value(player), player]);
  const known = pairs.filter(([value]) => !Number.isNaN(value));
  known.sort(([a], [b]) => sign * compare(a, b));
  return [...known, ...pairs.filter(([value]) => Number.isNaN(value))].map(([, player]) => player);
}

// One country's players, with their rank among themselves.
function ofCountry(players, country) {
  const own = players.filter((player) => player.country === country);
  const ranks = new Map(own.map((player, index) => [player.rank, index + 1]).reverse());
  return own.map((player) => ({ ...player, atHome: player.rank && ranks.get(player.rank) }));
}

async function update() {
  const { q, show, country } = Object.fromEntries(new FormData(filters));
  remember({ q, show, country, sort, rows: limit > PAGE && limit });  // first, as loading may reload
  let players;
  try {
    players = await loadPlayers(table.dataset.source);
  } catch {
    found.textContent = "The full list did not load. Try again.";
    return;
  }
  const key = sort.replace("-", "") || "rank";
  players = search(country ? ofCountry(players, country) : players, q).filter(shows[show ?? ""]);
  h1.textContent = country ? `${title}: ${country}` : title;
  if (sort) players = sorted(players, key, sort[0] === "-" ? -1 : 1);
  table.tBodies[0].replaceChildren(...players.slice(0, limit).map(row));
  drawBars();
  for (const heading of headings) {
    const direction = sort[0] === "-" ? "descending" : "ascending";
    if (heading.dataset.key === key) heading.setAttribute("aria-sort", direction);
    else heading.removeAttribute("aria-sort");
  }
  const [shown, total] = [Math.min(limit, players.length), players.length]
    .map((size) => size.toLocaleString("en"));
  found.textContent = players.length ? `Showing ${shown} of ${total}` : "No player matches.";
  more.hidden = players.length <= limit;
  table.hidden = !players.length;
  selection = q || show || country || sort ? players : undefined;
}

// The link leads to the whole list. Of a part, or of another order, the file is put together here.
async function downloadSelection(event) {
  if (!selection) return;
  event.preventDefault();
  const [header, ...lines] = await load(`${table.dataset.source}-csv`);
  const text = [header, ...selection.map(({ row }) => lines[row]), ""].join("\n");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: event.target.pathname.split("/").pop() }).click();
}

for (const heading of headings.filter((cell) => cell.querySelector("button"))) {
  heading.onclick = () => {
    const key = heading.dataset.key;
    const [first, second] = ["rank", "label", "country"].includes(key) ? [key, `-${key}`] : [`-${key}`, key];
    sort = (sort || "rank") === first ? second : first;
    update();
  };
}
filters.oninput = () => {
  limit = PAGE;
  update();
};
document.querySelector("#download").onclick = downloadSelection;
filters.onsubmit = (event) => event.preventDefault();
more.onclick = () => {
  limit *= 3;
  update();
};
for (const field of filters.elements) field.value = asked.get(field.name) ?? field.value;
// Back finds a shorter page than the one that was left, so the browser cannot restore the place.
table.onclick = () => history.replaceState({ scrollY }, "");
if (sort || limit > PAGE || [...filters.elements].some((field) => field.value)) {
  const left = history.state?.scrollY;
  update().then(() => left && scrollTo(0, left));
}
drawBars();
