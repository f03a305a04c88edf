// Searches the rows of search-data.js. A result is built from text nodes, never from markup.
"use strict";

const MOST_SHOWN = 40;
const MOST_TERMS = 60;
const LONG_QUERY = 5;
const SHORTEST_SIGN = 10;

const input = document.getElementById("q");
const results = document.getElementById("results");
const squeezed = (text) => text.toLowerCase().replace(/\s+/g, " ");
const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}_$]+(?:\.\d+)*/gu) ?? [];
const rows = window.unstaleSearch.map((row) => ({
  ...row,
  names: words(row.title),
  place: words(row.where),
  fields: [row.title, row.where, row.text, row.more].map(squeezed),
  signs: row.signs.map(squeezed).filter((sign) => sign.length >= SHORTEST_SIGN),
}));

function weight(row, term) {
  if (row.names.includes(term)) return 10;
  if (row.place.includes(term)) return 6;
  return [5, 3, 2, 1][row.fields.findIndex((field) => field.includes(term))] ?? 0;
}

// Every word must be there. A pasted error has paths and names of its own, so most of its words will do.
function score(row, query, terms) {
  const weights = terms.map((term) => weight(row, term)).filter(Boolean);
  const signed = Math.max(0, ...row.signs.filter((sign) => query.includes(sign)).map((sign) => sign.length));
  const needed = terms.length < LONG_QUERY ? terms.length : terms.length * 0.7;
  if (!signed && weights.length < needed) return 0;
  const whole = row.fields[0] === query ? 100 : row.fields.some((field) => field.includes(query)) ? 8 * terms.length : 0;
  return (signed && 200 + signed) + whole + weights.reduce((sum, one) => sum + one, 0) + 1 / (1 + row.names.length);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function search() {
  const query = squeezed(input.value).trim();
  const terms = [...new Set(words(query))].slice(0, MOST_TERMS);
  const found = (terms.length ? rows : [])
    .map((row) => [score(row, query, terms), row])
    .filter(([points]) => points)
    .sort(([one], [other]) => other - one);
  const most = input.autofocus ? MOST_SHOWN : 5;
  results.replaceChildren(
    ...found.slice(0, most).map(([, row]) =>
      element("li", {},
        element("a", { href: row.url }, row.title),
        element("span", { className: "small" }, row.where),
        element("p", {}, row.text),
      ),
    ),
  );
  const rest = found.length > most ? ` The best ${most} are shown${input.autofocus ? "" : "; Enter shows more"}.` : "";
  document.getElementById("found").textContent =
    !query ? "" : found.length ? `${found.length} found.${rest}` : "Nothing found. Try one name, without its arguments.";
}

input.form.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const stops = [input, ...results.querySelectorAll("a")];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
  event.preventDefault();
});
input.addEventListener("input", () => {
  search();
  const address = new URL(location.href);
  address.search = input.value ? new URLSearchParams({ q: input.value }) : "";
  history.replaceState(null, "", address);
});
input.value = new URLSearchParams(location.search).get("q") ?? input.value;
search();
