// Let the reader pick the players in the chart.
"use strict";

{% include "site/assets/versus.js" %}

const MOST = 10;  // there are no more colours
const picker = document.querySelector("#picker");
const offers = document.querySelector("#offers");

// The players whom the address names. One who has been merged since is found under their new name.
async function playersAsked(players) {
  const bySlug = new Map(players.map((player) => [player.slug, player]));
  const slugs = new URLSearchParams(location.search).get("p")?.split(",").filter(Boolean) ?? [];
  const moves = new Map(slugs.every((slug) => bySlug.has(slug)) ? [] : await load("moved"));
  const found = slugs.map((slug) => bySlug.get(slug) ?? bySlug.get(moves.get(slug)));
  if (found.includes(undefined)) {
    picker.before(element("p", { className: "verdict" }, "A player in this link is no longer in the list."));
  }
  return [...new Set(found.filter(Boolean))];
}

async function start() {
  const players = await loadPlayers("list-current");
  let chosen;

  // Until the reader picks somebody, the chart shows the top three.
  function choose(next) {
    chosen = next.slice(0, MOST);
    remember({ p: chosen.map((player) => player.slug).join(",") });
    legend.replaceChildren(...(chosen.length ? chosen : players.slice(0, 3)).map((player) => {
      const onclick = () => choose(chosen.filter((other) => other !== player));
      const remove = element("button", { onclick, ariaLabel: `Remove ${player.label}` }, "×");
      const item = element("li", {}, playerLink(player), ...marks(player), chosen.length ? remove : "");
      item.dataset.slug = player.slug;
      return item;
    }));
    offer();
    draw();
    (chosen.length === 2 ? legend : legend.parentElement).after(versus);
    showVersus(chosen);
  }

  function offer() {
    const say = (text) => offers.replaceChildren(element("span", { className: "quiet" }, text));
    const found = search(players, picker.q.value).filter((player) => !chosen.includes(player));
    if (chosen.length === MOST) return say("The chart is full. Remove a player to add another.");
    if (!found.length) return say("No other player matches.");
    offers.replaceChildren(...found.slice(0, 6).map((player) => {
      const onclick = () => {
        picker.q.value = "";
        choose([...chosen, player]);
      };
      return element("button", { type: "button", onclick }, `+ ${player.label}`);
    }));
  }

  picker.oninput = offer;
  picker.onsubmit = (event) => {
    event.preventDefault();
    offers.querySelector("button")?.click();
  };
  choose(await playersAsked(players));
}

start().catch(() => { offers.textContent = "The list of players did not load."; });
