// Put the server's answers on the page. Text is only ever set as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** `toFixed`, but an exact half goes to the even digit, as in the verdict and on the command line. */
export function fixed(value, digits) {
  // The only halves that binary holds exactly are the odd multiples of 1/4 for one digit, of 1/8 for two, and so on.
  const isHalf = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  const scale = 10 ** digits;
  return (isHalf ? (2 * Math.round((value * scale) / 2)) / scale : value).toFixed(digits);
}

const decimals = (value) => fixed(value, 3);
const percent = (value) => `${fixed(100 * value, 1)}%`;
const error = (row, name, format) => (row[`${name}_se`] === null ? "" : `± ${format(row[`${name}_se`])}`);

function measure(row, name, format) {
  return element("td", "number", format(row[name]), element("small", "", error(row, name, format)));
}

export function showSimulation(row, { arena }, command) {
  const texts = {
    "spearman": decimals(row.spearman),
    "spearman-error": error(row, "spearman", decimals),
    "spearman-note": `${fixed(row.spearman_p20, 2)} to ${fixed(row.spearman_p80, 2)} in the middle 60% of games`,
    "best-wins": percent(row.best_wins),
    "best-wins-error": error(row, "best_wins", percent),
    "best-wins-note": `Luck alone would give ${percent(arena.squad / arena.players)}`,
  };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;

  const [tallest, width] = [Math.max(...row.histogram), 2 / row.histogram.length];
  byId("histogram").replaceChildren(...row.histogram.map((games, bin) => {
    const bar = element("div", "");
    bar.style.height = `${(100 * games) / tallest}%`;
    bar.title = `${games} games from ${(bin * width - 1).toFixed(2)} to ${((bin + 1) * width - 1).toFixed(2)}`;
    return bar;
  }));
  byId("history").tBodies[0].prepend(element(
    "tr", "", element("td", "", element("code", "", command)),
    measure(row, "spearman", decimals), measure(row, "best_wins", percent),
  ));
}

export function showFormats({ formats, verdict }) {
  byId("verdict").textContent = verdict;
  byId("formats").tBodies[0].replaceChildren(...formats.map((row) => {
    const meter = element("div", "meter");
    meter.style.width = percent(row.best_wins);
    const wins = [element("b", "", percent(row.best_wins)), element("span", "quiet", ` ${error(row, "best_wins", percent)}`)];
    const spread = row.games_min === row.games_max ? "" : `${row.games_p10} to ${row.games_p90}`;
    return element(
      "tr", "", element("td", "", row.format), element("td", "", ...wins, meter),
      measure(row, "spearman", decimals),
      element("td", "number", Number(fixed(row.games, 1)), element("small", "", spread)),
      element("td", "number", row.teams),
    );
  }));
}
