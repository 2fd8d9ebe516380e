// The form for a result, without a trip to the server for each tap. It all works without this too.
"use strict";

const result = document.querySelector("#result");
const nameFields = (within = result) => [...within.querySelectorAll(".names input")];

// A copy of the last row of a finishing order, for the next place.
function addSide() {
  const sides = result.querySelector(".sides");
  const number = sides.children.length;
  const side = sides.lastElementChild.cloneNode(true);
  for (const reason of side.querySelectorAll(".error, .doubt")) reason.remove();
  side.querySelector("legend").textContent = `Row ${number + 1}`;
  for (const field of side.querySelectorAll("input")) {
    field.name = field.name.replace(/\d+/, number);
    field.ariaLabel = field.ariaLabel.replace(/\d+/, number + 1);
    field.value = field.matches(".place") ? number + 1 : "";
    for (const state of ["aria-invalid", "aria-describedby", "autofocus"]) field.removeAttribute(state);
  }
  sides.append(side);
  return side;
}

// A name goes into the first empty field, or out of the one that it is in.
function pick(name) {
  const taken = nameFields().find((field) => field.value === name);
  const empty = () => nameFields().find((field) => !field.value.trim());
  if (!taken && !empty() && result.matches(".order")) addSide();
  const field = taken ?? empty();
  if (field) field.value = taken ? "" : name;
}

function showNames() {
  const chosen = nameFields().map((field) => field.value);
  for (const chip of result.querySelectorAll("[name=pick]")) chip.ariaPressed = chosen.includes(chip.value);
  const sides = result.querySelectorAll(".side");
  result.querySelectorAll("[data-title]").forEach((label, side) => {
    const names = nameFields(sides[side]).map((field) => field.value.trim()).filter(Boolean);
    label.textContent = names.join(" & ") || label.dataset.title;
  });
}

result?.addEventListener("click", (event) => {
  const { name, value } = event.target;
  if (name === "pick") pick(value);
  else if (name === "add" && value === "side") nameFields(addSide())[0].focus();
  else return;
  event.preventDefault();
  showNames();
});
result?.addEventListener("input", showNames);
// A reason goes once its field is changed. The server says it again if it still holds.
document.addEventListener("input", ({ target }) => {
  document.getElementById(`${target.name}-why`)?.remove();
  target.removeAttribute("aria-invalid");
});
document.querySelector("#link")?.addEventListener("focus", (event) => event.target.select());
