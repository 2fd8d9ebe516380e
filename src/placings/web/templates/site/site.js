// What the scripts of all pages share. Names only ever reach a page as text nodes.
"use strict";

const root = new URL("..", document.currentScript.src);
const requests = new Map();
const arrivals = new Map();

// The value in data/NAME.js, which hands it to `loaded`. A page on disk cannot use fetch.
function load(name) {
  if (!requests.has(name)) {
    requests.set(name, new Promise((resolve, reject) => {
      arrivals.set(name, resolve);
      const script = element("script", { src: new URL(`data/${name}.js`, root) });
      script.onerror = () => {
        requests.delete(name);
        reject(new Error(`${script.src} did not load`));
      };
      document.head.append(script);
    }));
  }
  return requests.get(name);
}

function loaded(name, value) {
  arrivals.get(name)(value);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function playerLink(player) {
  return element("a", { href: new URL(`players/${player.slug}.html`, root) }, player.label);
}

// Without case or accents, so that "raikkonen" finds Räikkönen.
function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

async function loadPlayers(name) {
  const list = await load(name);
  return list.players ??= list.rows.map((row) => {
    const player = Object.fromEntries(list.columns.map((column, index) => [column, row[index]]));
    player.words = folded(`${player.label} ${player.alias}`);
    return player;
  });
}

// The players whose name or id holds every word of `query`, with an exact match first.
function search(players, query) {
  const wanted = folded(query).trim();
  if (!wanted) return players;
  const words = wanted.split(/\s+/);
  const exact = (player) => folded(player.label) === wanted || folded(player.alias) === wanted;
  const found = players.filter((player) => words.every((word) => player.words.includes(word)));
  return [...found.filter(exact), ...found.filter((player) => !exact(player))];
}

// Keep a page's state in its address, for the back button and for sharing.
function remember(values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  history.replaceState(null, "", `${location.pathname}${query.toString() && "?"}${query}`);
}
