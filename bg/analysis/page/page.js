"use strict";
// Every turn is a <template> whose id is its address. Showing one copies it into the page.

const $ = (selector, parent = document) => parent.querySelector(selector);
const $$ = (selector, parent = document) => [...parent.querySelectorAll(selector)];

const REACH = 12; // pixels from a blunder's mark within which a click means it

const shapes = $$("svg > g", $("#shapes").content);
// A turn's link on its game's score sheet. Both lists are in the order of play.
const links = $$(".sheet a");
const turns = $$("template.turn").map((template, index) => ({
  template,
  index,
  link: links[index],
  sheet: links[index].closest(".sheet"),
  ...template.dataset,
}));

let current = turns[0];
let studied = null; // the person whose mistakes alone the steps stop at

// Showing a turn

function show(turn) {
  current.link.removeAttribute("aria-current");
  current.sheet.hidden = true;
  current = turn;
  turn.link.setAttribute("aria-current", "step");
  turn.sheet.hidden = false;

  const panel = $("#turn");
  if (panel.contains(document.activeElement)) $("#study").focus({ preventScroll: true });
  panel.replaceChildren(turn.template.content.cloneNode(true));
  const moves = turn.link.parentElement;
  moves.scrollTop = turn.link.offsetTop - moves.clientHeight / 2;
  showMatch();
  showBoard();
  showPlace();
}

function showMatch() {
  for (const part of $$("section[data-match]")) part.hidden = part.dataset.match !== current.match;
  if ($("#matches")) $("#matches").selectedIndex = current.match - 1;

  const match = turnsOfMatch();
  const share = (match.indexOf(current) + 0.5) / match.length;
  $(".cursor", summary()).style.left = `${100 * share}%`;
  const pan = $(".pan", summary());
  pan.scrollLeft = share * pan.scrollWidth - pan.clientWidth / 2;

  // Tab stops only at this game's blunders, since a match can have a hundred.
  const game = current.template.id.replace(/\d+$/, "");
  for (const mark of $$(".plot a", summary())) mark.tabIndex = mark.hash.startsWith(`#${game}`) ? 0 : -1;
  if (!$(`[data-person="${studied}"]`, summary())) studied = null; // they are not in this match
}

function showBoard() {
  const [near, far] = $$("bdi", current.sheet);
  $("#near-name").textContent = near.textContent;
  $("#far-name").textContent = far.textContent;
  $("#near-standing").textContent = current.near;
  $("#far-standing").textContent = current.far;
  $("#board").setAttribute("aria-label", current.words);
  $("#position").replaceChildren(...copiesOf(current.board));
  showArrows(null);
}

// One row of the plays, or with none the play that was made under the best one.
function showArrows(chosen) {
  const rows = $$("#turn .plays button").map((button) => button.closest("tr"));
  const usual = rows.filter((row) => row.matches(".best, .made")).reverse();
  const groups = (chosen ? [chosen] : usual).map((row) => {
    const group = document.createElementNS($("#board").namespaceURI, "g");
    group.setAttribute("class", row.className);
    group.append(...copiesOf($("button", row).dataset.arrows));
    return group;
  });
  $("#arrows").replaceChildren(...groups);
  for (const row of rows) $("button", row).setAttribute("aria-pressed", row === chosen);
}

function showPlace() {
  const game = turns.filter((turn) => turn.sheet === current.sheet);
  const number = current.sheet.dataset.number;
  $("#place").textContent = `Game ${number}, turn ${game.indexOf(current) + 1}/${game.length}`;

  $("#studied").hidden = studied === null;
  if (studied !== null) {
    const { name } = $(`[data-person="${studied}"]`).dataset;
    const place = stops().indexOf(current) + 1;
    const mistake = place ? `Mistake ${place}/${stops().length}` : "Mistakes";
    $("#studied").textContent = `${mistake} of ${name}`;
  }

  // Not `disabled`, which would take the keyboard's focus away.
  for (const [id, target] of Object.entries(STEPS)) $(`#${id}`).setAttribute("aria-disabled", !target());
  for (const button of $$("[data-person]")) {
    button.setAttribute("aria-pressed", button.dataset.person === studied);
  }
}

function copiesOf(numbers) {
  return numbers.split(" ").filter(Boolean).map((number) => shapes[number].cloneNode(true));
}

// Moving

const summary = () => $(`section[data-match="${current.match}"]`);
const turnsOfMatch = () => turns.filter((turn) => turn.match === current.match);
const stops = () => turns.filter((turn) => studied === null || turn.mistake === studied);
const after = (choices) => choices.find((turn) => turn.index > current.index);
const before = (choices) => choices.filter((turn) => turn.index < current.index).pop();

// The first stop of each game.
const openings = () => stops().filter((turn, index, all) => turn.sheet !== all[index - 1]?.sheet);

// Where each button leads, if anywhere.
const STEPS = {
  previous: () => before(stops()),
  next: () => after(stops()),
  "previous-game": () => before(openings()),
  "next-game": () => after(openings()),
};

// Steps replace the address, so that Back does not retrace every turn.
function step(turn) {
  if (!turn) return;
  show(turn);
  history.replaceState(null, "", `#${turn.template.id}`);
}

function jump(turn) {
  if (turn !== current) history.pushState(null, "");
  step(turn);
  reveal();
}

// An address that names no turn leads to the start of its game or match, if there is one.
function turnAt(hash) {
  const address = hash.slice(1);
  const part = `${address.replace(/-turn-.*/, "")}-`;
  const exact = turns.find((turn) => turn.template.id === address);
  return exact ?? turns.find((turn) => turn.template.id.startsWith(part)) ?? turns[0];
}

function study(person) {
  studied = person;
  if (person === null) return showPlace();
  jump(stops().find((turn) => turn.match === current.match));
}

function studyNextPerson() {
  const people = $$("[data-person]:enabled", summary()).map((button) => button.dataset.person);
  study(people[people.indexOf(studied) + 1] ?? null);
}

// The smallest scroll that brings the board and its verdict on to the screen.
function reveal() {
  $("#study").scrollIntoView({ block: "nearest" });
  $("#table").scrollIntoView({ block: "nearest" });
}

function followAddress() {
  if (!location.hash) return show(turns[0]);
  step(turnAt(location.hash));
  reveal();
}

// What the reader can do

function choosePlay(row) {
  if (row) showArrows($("[aria-pressed=true]", row) ? null : row);
}

// The text stays selected, for a browser that keeps its clipboard from a page.
async function copy(line) {
  const button = $("button", line);
  getSelection().selectAllChildren($("code", line));
  try {
    await navigator.clipboard.writeText($("code", line).textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}

// Blunders may overlap, so it is the nearest one within reach, or else the turn below the click.
function turnInPlot(plot, event) {
  const distance = (mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
  };
  const [nearest] = $$("a", plot).sort((a, b) => distance(a) - distance(b));
  if (nearest && distance(nearest) < REACH) return turnAt(nearest.hash);

  const { left, width } = plot.getBoundingClientRect();
  const match = turnsOfMatch();
  const index = Math.floor((match.length * (event.clientX - left)) / width);
  return match[Math.min(Math.max(index, 0), match.length - 1)];
}

function onClick(event) {
  const inside = (selector) => event.target.closest(selector);
  const byPointer = event.detail > 0;
  if (inside("a") && (event.ctrlKey || event.metaKey || event.shiftKey)) return; // for a new tab
  if (inside("a")) event.preventDefault();

  if (inside(".skip")) {
    $("#study").focus();
  } else if (inside(".plot") && byPointer) {
    jump(turnInPlot(inside(".plot"), event));
  } else if (inside("a")) {
    jump(turnAt(inside("a").hash));
  } else if (inside("nav > button")) {
    step(STEPS[inside("button").id]());
  } else if (inside("#studied")) {
    $("#next").focus();
    study(null);
  } else if (inside("[data-person]")) {
    const { person } = inside("[data-person]").dataset;
    study(person === studied ? null : person);
  } else if (inside(".id button")) {
    copy(inside(".id"));
  } else if (inside(".plays tr:has(button)")) {
    choosePlay(inside("tr"));
  }
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const way = { arrowleft: "previous", arrowright: "next" }[key];
  if (way) {
    step(STEPS[event.shiftKey ? `${way}-game` : way]());
  } else if (key === "m") {
    studyNextPerson();
  } else if (key === "c") {
    copy($("#turn .id"));
  } else if (/^[1-9]$/.test(key)) {
    choosePlay($$("#turn .plays tr:has(button)")[key - 1]);
  } else {
    return;
  }
  event.preventDefault();
}

addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
$("#matches")?.addEventListener("change", (event) => step(turnAt(event.target.value)));
followAddress();
