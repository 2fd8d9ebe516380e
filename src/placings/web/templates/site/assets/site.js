// What the scripts of all pages share. Names only ever reach a page as text nodes.
"use strict";

const root = new URL("..", document.currentScript.src);
const { version, live, movedTo } = document.documentElement.dataset;
const navigation = performance.getEntriesByType("navigation")[0]?.type;
const isHosted = location.protocol.startsWith("http");
const requests = new Map();
const arrivals = new Map();

// The value in data/NAME.js, which hands it to `loaded`. A page on disk cannot use fetch.
// A file of another build is never used: the page is loaded anew instead.
function load(name) {
  if (!requests.has(name)) {
    requests.set(name, new Promise((resolve, reject) => {
      const script = element("script", { src: new URL(`data/${name}.js?v=${version}`, root) });
      const fail = () => {
        requests.delete(name);
        reject(new Error(`${script.src} did not load`));
      };
      arrivals.set(name, async (build, value) => {
        if (build === version) return resolve(value);
        // The browser must not keep that file under this build's address.
        if (isHosted) await fetch(script.src, { cache: "reload" }).catch(() => "offline");
        if (!reloadFor(build)) fail();
      });
      script.onerror = async () => (await reloadIfOld()) || fail();
      document.head.append(script);
    }));
  }
  return requests.get(name);
}

function loaded(name, build, value) {
  arrivals.get(name)(build, value);
}

// Says whether the page reloads. If that has just been tried, the host itself has an old page.
function reloadFor(build) {
  if (build === version) return false;
  if (navigation === "reload" && sessionStorage.getItem("reloaded for") === build) return false;
  sessionStorage.setItem("reloaded for", build);
  location.reload();
  return true;
}

// A browser may show a page from its cache without asking the host, long after a rebuild.
async function reloadIfOld() {
  if (!isHosted) return false;
  try {
    const answer = await fetch(new URL("assets/version.txt", root), { cache: "no-store" });
    return answer.ok && reloadFor(await answer.text());
  } catch {
    return false;  // offline, so the page stays
  }
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function playerLink(player) {
  if (!player.slug) return player.label;  // in an official list, and with no page any more
  return element("a", { href: new URL(`players/${player.slug}.html`, root) }, player.label);
}

function marks(player) {
  return player.status === "active" ? [] : [" ", element("span", { className: "mark" }, player.status)];
}

// Letters that Unicode does not write as a plain one with an accent.
const PLAIN = {{ plain_letters | tojson }};

// Without case, accents or apostrophes, so that "soren" finds Søren and "O’Brien" O'Brien.
function folded(text) {
  return text.replace(/['‘’ʼʻ`´]/g, "").normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "")
    .replace(/[^ -~]/g, (letter) => PLAIN[letter] ?? letter).replace(/[\s_,.\p{Pd}]+/gu, " ").trim();
}

async function loadPlayers(name) {
  const list = await load(name);
  const columns = Object.keys(list);
  return list.players ??= list.slug.map((_, row) => {
    const player = { row };
    for (const column of columns) player[column] = list[column][row];
    player.words = ` ${folded(`${player.label} ${player.alias}`)} `;
    return player;
  });
}

// The players whose name or id holds every word of `query`. An exact name comes first, then whole
// words, then their beginnings; and among those, whoever has played more is the better known.
function search(players, query) {
  if (!query.trim()) return players;
  const wanted = folded(query);
  if (!wanted) return players.filter((player) => player.label.includes(query.trim()));
  const words = wanted.split(" ");
  const has = (player, before, after) => words.every((word) => player.words.includes(before + word + after));
  const fit = (player) => has(player, " ", "") + has(player, " ", " ")
    + (folded(player.label) === wanted || folded(player.alias) === wanted);
  return players.filter((player) => has(player, "", "")).map((player) => [fit(player), player])
    .sort(([a, first], [b, second]) => b - a || second.matches - first.matches).map(([, player]) => player);
}

// Keep a page's state in its address, for the back button and for sharing.
function remember(values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  history.replaceState(history.state, "", `${location.pathname}${query.toString() && "?"}${query}`);
  carryCountry();
}

// From one country's list, another year's is of the same country.
function carryCountry() {
  const country = new URLSearchParams(location.search).get("country");
  for (const link of document.querySelectorAll("a[data-list]")) {
    link.search = country ? new URLSearchParams({ country }) : "";
  }
}

// A match that is no longer on the page that a link names is looked up.
async function findMatch() {
  const anchor = location.hash.slice(1);
  if (!/^g\w{8}$/.test(anchor) || document.getElementById(anchor)) return;
  const [slug] = (await load("anchors")).find(([, anchors]) => anchors.includes(anchor)) ?? [];
  if (slug) location.replace(new URL(`events/${slug}.html#${anchor}`, root));
  else document.querySelector("h1").after(element("p", { className: "verdict" }, "The match in this link no longer counts."));
}

// A live page is fresh unless the reader has gone back to it. A form stays as they left it.
async function begin({ persisted }) {
  const mayBeOld = !live || (live === "page" && (persisted || navigation === "back_forward"));
  if (mayBeOld && await reloadIfOld()) return;
  if (movedTo) location.replace(movedTo + location.hash);
  else if (!persisted) findMatch();
}

carryCountry();
addEventListener("pageshow", begin);
