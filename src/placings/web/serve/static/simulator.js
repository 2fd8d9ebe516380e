// Tie the controls to the server's three questions.

import { showGame } from "./player.js";
import { byId, showFormats, showSimulation } from "./results.js";
import * as settings from "./settings.js";

const reveal = (part) => part.scrollIntoView({ block: "nearest" });

/** One section of the page, with at most one request under way. */
class View {
  constructor(name, options, show) {
    Object.assign(this, { name, options, show });
    this.section = document.querySelector(`[data-view=${name}]`);
    this.find(".stop").addEventListener("click", () => this.request.abort());
    this.find(".retry").addEventListener("click", () => this.ask());
    this.find("form")?.addEventListener("submit", (event) => {
      event.preventDefault();
      this.ask();
    });
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  question() {
    return { arena: settings.values(settings.ruleNames), ...settings.values(["seed", ...this.options]) };
  }

  /** Dim an answer that no longer belongs to the settings on the page. */
  markStale() {
    this.section.classList.toggle("stale", this.answered !== JSON.stringify(this.question()));
  }

  report(status, problem = "", retry = false) {
    this.find(".retry").hidden = !retry;
    this.find(".status").textContent = status;
    this.find(".stop").hidden = !this.request;
    Object.assign(this.find(".error"), { textContent: problem, hidden: !problem });
  }

  async ask() {
    this.request?.abort();
    const request = (this.request = new AbortController());
    const [question, command] = [this.question(), settings.command()];
    const body = (this.asked = JSON.stringify(question));
    this.report("Working…");
    let [status, problem, retry] = ["", "", false];
    try {
      const headers = { "Content-Type": "application/json" };
      const reply = await fetch(`/api/${this.name}`, { method: "POST", headers, body, signal: request.signal });
      const answer = await reply.json();
      if (reply.ok) {
        this.answered = body;
        this.find(".result")?.removeAttribute("hidden");
        this.find(".caveat")?.replaceChildren(answer.note ?? "");
        this.show(answer, question, command);
      } else [problem, retry] = [settings.inPageWords(answer), reply.status >= 500];
    } catch {
      retry = true;
      if (request.signal.aborted) status = "Stopped.";
      else problem = "The server gave no answer. Is `placings serve` still running?";
    }
    if (this.request !== request) return;
    this.request = null;
    this.report(status, problem, retry);
    this.markStale();
  }

  /** Answer the link that the page was opened with. On a phone the answer lies below the screen. */
  async answerLink() {
    const answered = this.ask();
    reveal(this.find(".status"));
    const position = scrollY;
    await answered;
    const untouched = scrollY === position && document.activeElement === document.body;
    if (untouched) reveal(this.find(".error").hidden ? this.find(".result") : this.find(".error"));
  }
}

const watch = new View("watch", [], showGame);
const views = [watch, new View("simulate", ["games"], showSimulation), new View("compare", ["presets", "custom", "runs"], showFormats)];
const designs = [...document.querySelectorAll("[data-design]")];
const editors = [...document.querySelectorAll("[data-preset]")];

const currentView = () => views.find((view) => location.hash === `#${view.name}`) ?? watch;

function refresh() {
  const current = currentView();
  for (const view of views) {
    view.section.hidden = view !== current;
    view.markStale();
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${current.name}` ? "page" : null;
  }
  for (const button of designs) {
    const rules = Object.entries(JSON.parse(button.dataset.design));
    button.ariaPressed = rules.every(([name, value]) => settings.get(name) === value);
  }
  if (current === watch && watch.asked !== JSON.stringify(watch.question())) watch.ask();
}

function change(values = {}) {
  for (const [name, value] of Object.entries(values)) settings.set(name, value);
  settings.writeUrl();
  refresh();
}

function followUrl() {
  settings.readUrl();
  byId("own").open ||= Boolean(settings.get("custom"));
  byId("kept").hidden = true;
  refresh();
}

/** Start the format of one's own from a preset, but never over text that somebody has written. */
function edit({ preset, text }, force = false) {
  const written = settings.get("custom").trim();
  const safe = force || !written || editors.some(({ dataset }) => dataset.text.trim() === written);
  byId("own").open = true;
  byId("kept").hidden = safe;
  if (safe) change({ custom: text });
  else {
    const onclick = () => edit({ preset, text }, true);
    Object.assign(byId("kept").lastElementChild, { textContent: `Replace it with ${preset}`, onclick });
  }
  reveal(byId("own"));
}

for (const button of designs) button.addEventListener("click", () => change(JSON.parse(button.dataset.design)));
for (const button of editors) button.addEventListener("click", () => edit(button.dataset));
byId("another").addEventListener("click", () => change({ seed: Number(settings.get("seed")) + 1 }));
document.addEventListener("change", (event) => event.target.name && change());
byId("rules").addEventListener("submit", (event) => event.preventDefault());
addEventListener("popstate", followUrl);

byId("settings").open = !matchMedia("(max-width: 54rem)").matches;
followUrl();
if (currentView() !== watch) currentView().answerLink();
