// Filters a library's facts. Whatever compares versions was decided when the site was built:
// a fact has a letter for each release, and a model has a letter for each fact.
"use strict";

const form = document.getElementById("filters");
const { version, model } = form.elements;
const facts = [...document.querySelectorAll(".fact")];
const newest = version.querySelector("[data-newest]");

const chosen = (select) => (select.value ? select.selectedOptions[0] : null);

// A window runs both ways: what the release has and the model has not seen, and the reverse.
// A capital letter is a fact that the model was seen to get wrong.
const inWindow = (age, stance) => (stance === "h" ? "nNKI".includes(age) : "kK".includes(age));

function moveCursor(name, option, words) {
  const cursor = document.getElementById(`at-${name}`);
  cursor.setAttribute("visibility", option ? "visible" : "hidden");
  if (!option) return;
  const label = cursor.querySelector("text");
  const isRight = option.dataset.x > 50;
  cursor.setAttribute("x", `${option.dataset.x}%`);
  label.setAttribute("text-anchor", isRight ? "end" : "start");
  label.setAttribute("x", isRight ? -6 : 6);
  label.textContent = words;
}

function describe(release, sight, stances) {
  if (!release) return `All ${facts.length} are shown. Older versions than those listed were not measured.`;
  const holds = stances.filter((stance) => stance === "h").length;
  const lacks = stances.length - holds;
  const counts = `${holds} true of ${release.value}${lacks ? `, and ${lacks} not in it yet` : ""}`;
  if (!sight) return `${stances.length} of ${facts.length} are shown: ${counts}.`;
  const { boundary, measured, atLeast } = sight.dataset;
  const reach = boundary ? `${atLeast === undefined ? "" : "at least "}up to ${boundary}` : "no release";
  const knows = measured === undefined ? "was not measured. From its cutoff it is taken to know" : "knows";
  return `${sight.value} ${knows} ${reach}, so it may get these wrong: ${counts}. ` +
    "Out of habit it can get older changes wrong too.";
}

function apply() {
  const sight = chosen(model);
  const release = chosen(version) ?? (sight && newest);
  const shown = [];
  for (const fact of facts) {
    const stance = release ? fact.dataset.stances[release.dataset.place] : "h";
    fact.hidden = stance === "-" || Boolean(sight && !inWindow(sight.dataset.facts[fact.dataset.place], stance));
    for (const part of fact.querySelectorAll(".holds")) part.hidden = stance === "l";
    for (const part of fact.querySelectorAll(".lacks")) part.hidden = stance !== "l";
    if (!fact.hidden) shown.push(stance);
  }
  for (const step of document.querySelectorAll(".release")) step.hidden = !step.querySelector(".fact:not([hidden])");
  for (const edge of document.querySelectorAll(".edge")) {
    edge.hidden = !shown.length || Boolean(sight && edge.dataset.model !== sight.value);
  }
  document.getElementById("nothing").hidden = shown.length > 0;
  document.getElementById("shown").textContent = describe(release, sight, shown);
  form.querySelector("button").hidden = !release;
  moveCursor("version", chosen(version), `you: ${version.value}`);
  moveCursor("model", sight, `model: ${sight?.dataset.boundary || "none"}`);
}

function remember() {
  const address = new URL(location.href);
  address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", address);
  apply();
}

const asked = new URLSearchParams(location.search);
const unknown = [version, model].filter((select) => {
  select.value = asked.get(select.name) ?? "";
  const isUnknown = select.selectedIndex < 0;
  if (isUnknown) select.value = "";
  return isUnknown;
});
form.addEventListener("change", remember);
form.addEventListener("reset", () => {
  version.value = model.value = "";
  remember();
  version.focus();
});
form.hidden = false;
apply();
for (const select of unknown) {
  document.getElementById("shown").prepend(`Nothing is known here of the ${select.name} ${asked.get(select.name)}. `);
}
