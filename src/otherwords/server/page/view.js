// Draws the state. Text only ever enters the page as text nodes.

import { changed, fold, pieces, words } from "./words.js";

const SURE = 0.5; // a word's expected count, from which it is drawn as planned
const LEAST = 0.02;
const NEIGHBOURS = 3;
const RULES = { keep: "Keep", avoid: "Avoid", prefer: "Prefer" };

export const $ = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const button = (properties, ...children) =>
  make("button", { type: "button", ...properties }, ...children);

function chip(text, sign, label, className, onclick) {
  const own = button({ className, onclick, ariaLabel: label }, text, make("span", {}, sign));
  return make("li", {}, own);
}

/** A sentence is one stop for Tab; the arrow keys move among its words. */
function moveAmongWords(event) {
  const all = [...event.currentTarget.querySelectorAll("button")];
  const place = all.indexOf(event.target);
  const places = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: all.length - 1 };
  const target = all[places[event.key]];
  if (!target) return;
  event.preventDefault();
  for (const word of all) word.tabIndex = word === target ? 0 : -1;
  target.focus();
}

function sentence(element, text, source, actions) {
  const flags = changed(source, text);
  const nodes = pieces(text).map((piece, i) => {
    if (i % 2 === 0) return piece;
    const shown = flags[i >> 1] ? make("mark", {}, piece) : piece;
    const own = button({ tabIndex: i === 1 ? 0 : -1, onclick: () => actions.choose(piece, own) }, shown);
    return own;
  });
  element.replaceChildren(...nodes);
  element.onkeydown = moveAmongWords;
  return element;
}

export function drawResults(state, actions) {
  const { source, result, sentences, index } = state;
  $("empty").hidden = Boolean(source);
  $("source").hidden = $("steering").hidden = !source;
  $("pager").hidden = sentences.length < 2;
  $("position").textContent = `Sentence ${index + 1} of ${sentences.length}`;
  sentence($("source"), source, source, actions);
  const items = (result?.candidates ?? []).map(({ text }) => {
    const copy = button({ className: "quiet", onclick: () => actions.copy(text, copy) }, "Copy");
    const use = button({ className: "quiet", onclick: () => actions.use(text) }, "Use");
    use.title = "Put this into your text";
    const line = make("p", { className: "words", role: "group", ariaLabel: text });
    return make("li", {}, sentence(line, text, source, actions), use, copy);
  });
  $("candidates").replaceChildren(...items);
}

export function drawSteering(state, actions) {
  const { chosen, rules, plan } = state;
  const ruleOf = (word) => rules.get(fold(word))?.kind;
  for (const word of document.querySelectorAll(".words button")) {
    word.className = ruleOf(word.textContent) ?? "";
    word.ariaCurrent = chosen && fold(word.textContent) === fold(chosen) ? "true" : null;
  }
  $("word-hint").hidden = Boolean(chosen);
  $("word-tools").hidden = !chosen;
  $("chosen").textContent = chosen;
  $("keep").ariaPressed = ["keep", "prefer"].includes(ruleOf(chosen));
  $("avoid").ariaPressed = ruleOf(chosen) === "avoid";
  const ruled = [...rules.values()];
  $("rules").replaceChildren(
    ...ruled.map(({ word, kind }) => {
      const text = `${RULES[kind]} ${word}`;
      return chip(text, "×", `Undo: ${text}`, kind, () => actions.rule(word, null));
    }),
  );
  $("planner").hidden = !plan;
  if (plan) drawPlan(state, ruleOf, actions);
}

function drawPlan({ plan, rules, chosen, source }, ruleOf, actions) {
  const preferred = [...rules.values()].filter(({ kind }) => kind === "prefer");
  const bag = new Map([...preferred.map(({ word }) => [fold(word), 1]), ...Object.entries(plan.bag)]);
  const shown = [...bag].filter(([word, count]) => count >= LEAST && ruleOf(word) !== "avoid");
  $("bag").replaceChildren(
    ...shown.map(([word, count]) => {
      const added = ruleOf(word) === "prefer";
      const look = added ? "prefer" : count >= SURE ? "sure" : "";
      const remove = () => actions.rule(word, added ? null : "avoid");
      return chip(word, "×", `Remove ${word} from the bag`, look, remove);
    }),
  );
  const own = new Set(words(source).map(fold));
  const rows = Object.entries(plan.neighbours).flatMap(([word, near]) => {
    const others = Object.keys(near).filter((other) => !own.has(other) && !ruleOf(other));
    const chips = others.slice(0, NEIGHBOURS).map((other) => {
      return chip(other, "+", `Add ${other} to the bag`, "", () => actions.rule(other, "prefer"));
    });
    const term = make("dt", { ariaCurrent: word === fold(chosen) ? "true" : null }, word);
    return chips.length ? [term, make("dd", {}, make("ul", { className: "chips" }, ...chips))] : [];
  });
  $("neighbours").replaceChildren(...rows);
}

export function drawStatus(text, { busy = false, error = null } = {}) {
  $("results").ariaBusy = busy;
  $("status").textContent = text;
  $("error").hidden = !error;
  $("error-text").textContent = error?.message ?? "";
  $("key-form").hidden = error?.status !== 401;
  $("retry").hidden = error?.status === 401;
  if (busy || error) $("empty").hidden = true;
  if (error?.status === 401) $("key").focus();
}
