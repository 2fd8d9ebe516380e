// Play a recorded game back, with its clock, its story and its strongest players.

import { colour, drawField } from "./field.js";
import { byId, element, fixed } from "./results.js";

const LEADERS = 8;
const [canvas, slider, button] = [document.querySelector("canvas"), byId("time"), byId("play")];
let game, ranking, animation;

const last = () => game.frames.length - 1;

function ordinal(number) {
  const rule = new Intl.PluralRules("en", { type: "ordinal" }).select(number);
  return number + ({ one: "st", two: "nd", few: "rd" }[rule] ?? "th");
}

function story(fallen, over) {
  const [best, field] = [ranking[0], ranking.length];
  if (!fallen.has(best) && !over) return "The best one is still in the game.";
  const fate = game.places[best] === 1 ? "The best one won." : `The best one came ${ordinal(game.places[best])} of ${field}.`;
  if (!over) return fate;
  const winner = ranking.indexOf(game.places.indexOf(1)) + 1;
  const upset = winner === 1 ? "" : ` The winner was ${ordinal(winner)} in skill.`;
  return `${fate}${upset} Skill and place correlate at ${fixed(game.spearman, 2)}.`;
}

function draw() {
  if (!game || !canvas.clientWidth) return;
  const shown = game.frames.slice(0, Math.floor(slider.valueAsNumber) + 1);
  const fallen = new Set(shown.flatMap((frame) => frame.fallen));
  const over = shown.length > last();
  drawField(canvas, game, slider.valueAsNumber);
  byId("tick").textContent = shown.at(-1).tick;
  byId("alive").textContent = ranking.length - fallen.size;
  byId("story").textContent = story(fallen, over);
  const winner = over ? game.places.indexOf(1) : -1;
  const listed = ranking.filter((agent, at) => at < LEADERS || agent === winner);
  byId("leaders").tBodies[0].replaceChildren(...listed.map((agent) => {
    const dot = element("span", "dot");
    dot.style.background = colour(game.skills[agent] / game.skills[ranking[0]]);
    const wins = [...fallen].filter((loser) => game.killers[loser] === agent).length;
    return element(
      "tr", fallen.has(agent) ? "fallen" : agent === winner ? "winner" : "",
      element("td", "", dot, ordinal(ranking.indexOf(agent) + 1)),
      element("td", "number", fixed(game.skills[agent], 2)),
      element("td", "number", wins),
      element("td", "number", fallen.has(agent) || over ? game.places[agent] : "alive"),
    );
  }));
}

function pause() {
  cancelAnimationFrame(animation);
  animation = null;
  button.textContent = "Play";
}

function play() {
  if (slider.valueAsNumber >= last()) slider.value = 0;
  button.textContent = "Pause";
  let then;
  const advance = (now) => {
    // The crowded opening is shown slowly, and a long search for the last rival quickly.
    const framesASecond = Math.min(1.5 + slider.valueAsNumber / 3, 30);
    slider.valueAsNumber += (Math.min(now - (then ?? now), 100) / 1000) * framesASecond;
    then = now;
    draw();
    if (slider.valueAsNumber < last()) animation = requestAnimationFrame(advance);
    else pause();
  };
  animation = requestAnimationFrame(advance);
}

export function showGame(answer) {
  pause();
  game = answer;
  ranking = [...game.skills.keys()].sort((one, other) => game.skills[other] - game.skills[one]);
  Object.assign(slider, { max: last(), value: 0 });
  button.disabled = false;
  byId("terrain-key").hidden = !game.ground;
  draw();
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play();
}

button.addEventListener("click", () => (animation ? pause() : play()));
slider.addEventListener("input", () => {
  pause();
  draw();
});
new ResizeObserver(draw).observe(canvas);
