// The head to head of the two players who were picked last.

const versus = document.querySelector("#versus");
const LATEST = 6;
let asking = 0;

// Φ(z), by formula 26.2.17 of Abramowitz and Stegun.
function normal(z) {
  const t = 1 / (1 + 0.2316419 * Math.abs(z));
  const sum = [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153].reduce((sum, b) => (sum + b) * t, 0);
  const tail = sum * Math.exp(-z * z / 2) / Math.sqrt(2 * Math.PI);
  return z > 0 ? 1 - tail : tail;
}

// That the first finishes ahead, if they do not draw.
function chance([mean, variance], [otherMean, otherVariance]) {
  const z = (mean - otherMean) / Math.sqrt(variance + otherVariance);
  return "normal" in versus.dataset ? normal(z) : 1 / (1 + Math.exp(-z));
}

// The matches that both played, the latest first.
function meetings([matches, teams, places, wins], [theirMatches, theirTeams, theirPlaces]) {
  const theirs = new Map(theirMatches.map((match, at) => [match, at]));
  return matches.flatMap((match, at) => {
    const other = theirs.get(match);
    if (other === undefined) return [];
    return { match, together: teams[at] === theirTeams[other], won: wins[at], places: [places[at], theirPlaces[other]] };
  }).reverse();
}

const fact = (name, value, words) =>
  element("div", {}, element("dt", {}, name), element("dd", {}, value), element("dd", {}, words));

function percent(share) {
  const rounded = Math.round(100 * share);
  return rounded < 1 ? "<1%" : rounded > 99 ? ">99%" : `${rounded}%`;
}

// Where two sides can draw, it is by Davidson's model, as in forecast/draws.py.
function chanceFact(a, b, ahead) {
  const terms = "solo" in versus.dataset ? "" : ", if each plays alone";
  if (!("drawPropensity" in versus.dataset)) {
    return fact("Chance today", percent(ahead), `that ${a.label} ${"twoSided" in versus.dataset ? "wins" : "finishes ahead"}${terms}`);
  }
  const drawOdds = Number(versus.dataset.drawPropensity) * Math.sqrt(ahead * (1 - ahead));
  const chances = [ahead, drawOdds, 1 - ahead].map((odds) => percent(odds / (1 + drawOdds)));
  const three = fact("Chances today", chances.join(" · "), `that ${a.label} wins · draws · loses${terms}`);
  three.className = "wide";
  return three;
}

async function meetingRow({ match, together, won, places: [own, other] }, a, b) {
  const size = Number(versus.dataset.shard);
  const [date, title, link] = (await load(`matches-${Math.floor(match / size)}`))[match % size];
  const twoSided = "twoSided" in versus.dataset;
  let result = [playerLink(own < other ? a : b), twoSided ? " won" : " ahead"];
  if (together) result = [twoSided ? (won ? "Won together" : "Together, no win") : `Together, place ${own}`];
  else if (own === other) result = [twoSided ? "Drawn" : "Level"];
  else if (!twoSided) result.push(" ", element("small", {}, `${Math.min(own, other)} to ${Math.max(own, other)}`));
  return element("tr", {},
    element("td", { className: "text date" }, element("a", { href: new URL(`events/${link}`, root) }, date)),
    element("td", { className: "text extra" }, title),
    element("td", { className: "text" }, ...result));
}

async function headToHead(players, limit) {
  const [a, b] = players.slice(-2);
  if (!a) return [];
  if (!b) return [element("p", { className: "quiet" }, "Add a second player for their head to head.")];
  const [own, other] = await Promise.all([a, b].map(({ slug }) => load(`player-${slug}`)));
  const met = meetings(own.matches, other.matches);
  const together = met.filter((each) => each.together);
  const [ahead, level, behind] = [-1, 0, 1].map((sign) =>
    met.filter(({ together, places }) => !together && Math.sign(places[0] - places[1]) === sign).length);
  const [up, same, down] = "twoSided" in versus.dataset ? ["won", "drawn", "lost"] : ["ahead", "level", "behind"];
  const facts = [met.length === together.length ? fact("Against", "–", "never opponents")
    : level ? fact("Against", `${ahead}–${level}–${behind}`, `${a.label} ${up}–${same}–${down}`)
      : fact("Against", `${ahead}–${behind}`, `${a.label} ${up}–${down}`)];
  if (!("solo" in versus.dataset)) {
    facts.push(fact("Together", together.length, together.length ? `${together.filter((each) => each.won).length} won` : "never teammates"));
  }
  if (own.strength && other.strength) facts.push(chanceFact(a, b, chance(own.strength, other.strength)));
  const rows = await Promise.all(met.slice(0, limit).map((each) => meetingRow(each, a, b)));
  const onclick = () => showVersus(players, Infinity);
  return [
    element("h2", {}, playerLink(a), " and ", playerLink(b), element("small", {}, "head to head")),
    element("dl", { className: "facts" }, ...facts),
    ...[a, b].filter(({ status }) => status === "inactive").map(({ label }) =>
      element("p", { className: "quiet small" }, `${label} no longer plays, so no chance is given for today.`)),
    element("table", {}, element("tbody", {}, ...rows)),
    element("p", { hidden: met.length <= limit }, element("button", { id: "more", onclick }, `Show all ${met.length}`)),
  ];
}

async function showVersus(players, limit = LATEST) {
  const asked = ++asking;
  const parts = await headToHead(players, limit).catch(() => ["The head to head did not load."]);
  if (asked === asking) versus.replaceChildren(...parts);
}
