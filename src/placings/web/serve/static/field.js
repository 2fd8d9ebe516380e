// Draw a recorded game. Every position and every fight comes from the server.

const SIDE = 33;
const RAMP = [[91, 141, 239], [232, 121, 185], [255, 216, 77]];
const BARE = [27, 36, 48];
const GOOD_GROUND = [63, 107, 85];

const between = (from, to, share) => from + (to - from) * share;
const mix = (from, to, share) => `rgb(${from.map((part, i) => between(part, to[i], share))})`;

/** The colour of a skill, given as a share of the highest. */
export function colour(share) {
  return share < 0.5 ? mix(RAMP[0], RAMP[1], 2 * share) : mix(RAMP[1], RAMP[2], 2 * share - 1);
}

function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function drawGround(pen, ground, size) {
  const edge = (cell) => Math.round((cell * size) / SIDE);
  ground.forEach((worth, cell) => {
    const [column, row] = [cell % SIDE, Math.floor(cell / SIDE)];
    pen.fillStyle = mix(BARE, GOOD_GROUND, worth);
    pen.fillRect(edge(column), edge(row), edge(column + 1) - edge(column), edge(row + 1) - edge(row));
  });
}

function drawZone(pen, [x, y], radius) {
  circle(pen, x, y, radius);
  pen.strokeStyle = "#fffb";
  pen.stroke();
  pen.rect(-SIDE, -SIDE, 2 * SIDE, 2 * SIDE);
  pen.fillStyle = "#05070ba0";
  pen.fill("evenodd");
}

function drawFallen(pen, frames) {
  pen.beginPath();
  for (const frame of frames) {
    for (const agent of frame.fallen) {
      const at = frame.agents.indexOf(agent);
      for (const lean of [0.13, -0.13]) {
        pen.moveTo(frame.x[at] - lean, frame.y[at] - 0.13);
        pen.lineTo(frame.x[at] + lean, frame.y[at] + 0.13);
      }
    }
  }
  pen.strokeStyle = "#ffffff38";
  pen.stroke();
}

/** Draw `game` at `time`, which counts frames and may fall between two of them. */
export function drawField(canvas, game, time) {
  const size = (canvas.width = canvas.height = Math.round(canvas.clientWidth * devicePixelRatio));
  const pen = canvas.getContext("2d");
  const [before, after] = [game.frames[Math.floor(time)], game.frames[Math.ceil(time)]];
  const share = before === after ? 1 : time % 1;
  if (game.ground) drawGround(pen, game.ground, size);
  pen.setTransform(size / SIDE, 0, 0, size / SIDE, size / 2, size / 2);
  pen.lineWidth = 0.07;
  if (after.radius !== null) {
    drawZone(pen, game.zone, between(before.radius, after.radius, share));
  }
  drawFallen(pen, game.frames.slice(0, Math.floor(time) + 1));

  const highest = Math.max(...game.skills);
  const earlier = new Map(before.agents.map((agent, at) => [agent, at]));
  const radius = after.agents.length > 300 ? 0.22 : 0.34;
  after.agents.forEach((agent, at) => {
    const x = between(before.x[earlier.get(agent)], after.x[at], share);
    const y = between(before.y[earlier.get(agent)], after.y[at], share);
    pen.globalAlpha = after.fallen.includes(agent) ? 1 - share ** 4 : 1;
    circle(pen, x, y, radius);
    pen.fillStyle = colour(game.skills[agent] / highest);
    pen.fill();
    if (game.skills[agent] === highest) {
      circle(pen, x, y, radius + 0.22);
      pen.strokeStyle = "#fff";
      pen.lineWidth = 0.12;
      pen.stroke();
    }
  });
}
