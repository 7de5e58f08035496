// Holds the page's state, and answers what the writer does.

import { post, Refused, rememberKey } from "./api.js";
import { $, drawResults, drawStatus, drawSteering } from "./view.js";
import { fold, isAlike, words } from "./words.js";

const CANDIDATES = 4;
const EXAMPLE = "I need to change my flight to Lisbon because the meeting begins on 12 May.";

const state = {
  text: "", // as it was when it was split
  sentences: [], // their places in it, in characters
  used: false, // whether an alternative has gone into it since
  index: 0,
  source: "",
  result: null,
  plan: null,
  chosen: "",
  rules: new Map(), // by folded word: its spelling, and keep, avoid or prefer
};
let running = new AbortController();
let opener = null; // the word that was last chosen

function options() {
  const found = { strength: Number($("strength").value), keep: [], avoid: [], prefer: [] };
  for (const { word, kind } of state.rules.values()) found[kind].push(word);
  return found;
}

function draw() {
  // Drawing replaces what had the focus, and a keyboard would be left at the top of the page.
  const before = document.activeElement;
  const section = before?.closest("section");
  drawResults(state, actions);
  drawSteering(state, actions);
  if (section && !before.checkVisibility()) Object.assign(section, { tabIndex: -1 }).focus({ preventScroll: true });
}

function moveTo(index) {
  const source = state.sentences[index]?.text ?? "";
  if (source !== state.source) {
    // Rules outlive an edit of their sentence, and not a move to another.
    const rules = isAlike(source, state.source) ? state.rules : new Map();
    Object.assign(state, { result: null, plan: null, chosen: "", rules });
  }
  Object.assign(state, { index, source });
}

async function split(signal) {
  const text = $("text").value;
  const sentences = text.trim() ? await post("page/sentences", { text }, signal) : [];
  Object.assign(state, { text, sentences, used: false });
  moveTo(isAlike(sentences[state.index]?.text ?? "", state.source) ? state.index : 0);
}

function summary({ candidates, notes }) {
  if (candidates.length) {
    return `${candidates.length} alternative${candidates.length > 1 ? "s" : ""}. Changes are highlighted.`;
  }
  const refusal = notes.find((note) => !note.startsWith("Found"));
  return refusal ?? "No alternative kept the meaning. Try another strength, or fewer rules.";
}

async function rewrite() {
  running.abort();
  const { signal } = (running = new AbortController());
  drawStatus("Rewriting…", { busy: true });
  try {
    if ($("text").value !== state.text || state.used) await split(signal);
    if (state.source) {
      const request = { text: state.source, ...options() };
      const [{ results }, plan] = await Promise.all([
        post("v1/rewrite", { ...request, n: CANDIDATES }, signal),
        post("v1/explain", request, signal).catch(() => null), // a model may have no planner
      ]);
      signal.throwIfAborted();
      Object.assign(state, { result: results[0], plan: Object.keys(plan?.bag ?? {}).length ? plan : null });
    }
    draw();
    const none = state.text.trim() ? "No sentence was found. Headings, tables and code are left out." : "";
    drawStatus(state.result ? summary(state.result) : none);
  } catch (error) {
    if (signal.aborted) return;
    state.result = null;
    draw();
    drawStatus("", { error: error instanceof Refused ? error : new Error("The server's answer could not be read.") });
  }
}

async function copy(text, button) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Browsers give no clipboard to a page that comes over plain HTTP from another machine.
    const field = Object.assign(document.createElement("textarea"), { value: text });
    button.after(field);
    field.select();
    const done = document.execCommand("copy");
    field.remove();
    button.focus();
    if (!done) return drawStatus("The browser refused to copy. Select the text and copy it.");
  }
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

const actions = {
  copy,
  choose(word, element) {
    state.chosen = fold(word) === fold(state.chosen) ? "" : word;
    opener = element;
    drawSteering(state, actions);
    if (state.chosen) $("keep").focus({ preventScroll: true });
  },
  rule(word, kind) {
    if (kind) state.rules.set(fold(word), { word, kind });
    else state.rules.delete(fold(word));
    draw();
    rewrite();
  },
  async use(text) {
    if ($("text").value !== state.text) {
      const { source } = state;
      await rewrite();
      if (state.source !== source || $("text").value !== state.text) return;
    }
    const { start, end } = state.sentences[state.index];
    const letters = [...state.text];
    const [from, to] = [start, end].map((place) => letters.slice(0, place).join("").length);
    $("text").focus();
    $("text").setSelectionRange(from, to);
    // Unlike setting the value, this can be undone.
    if (!document.execCommand("insertText", false, text)) $("text").setRangeText(text);
    const shift = [...text].length - (end - start);
    state.sentences = state.sentences.map((own, i) => ({
      text: i === state.index ? text : own.text,
      start: own.start + shift * (i > state.index),
      end: own.end + shift * (i >= state.index),
    }));
    Object.assign(state, { text: $("text").value, used: true });
    drawStatus("Put into your text.");
  },
};

function toggle(kind) {
  const own = words(state.source).find((word) => fold(word) === fold(state.chosen));
  // Only a word of the source can be kept. A new one is asked for instead.
  const wanted = kind === "keep" && !own ? "prefer" : kind;
  const word = own ?? state.chosen;
  actions.rule(word, state.rules.get(fold(word))?.kind === wanted ? null : wanted);
}

function closeWord() {
  if (!state.chosen) return;
  const all = [...document.querySelectorAll(".words button")];
  const same = all.find((word) => word.textContent === state.chosen) ?? all[0];
  actions.choose(state.chosen, opener);
  (opener.isConnected ? opener : same).focus();
}

function turn(by) {
  const count = state.sentences.length;
  moveTo((state.index + by + count) % count);
  draw();
  rewrite();
}

function onSubmit(id, action) {
  $(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
  const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  $("theme").textContent = dark ? "Light" : "Dark";
}

onSubmit("form", rewrite);
onSubmit("add", () => {
  const word = $("new-word").value.trim();
  $("new-word").value = "";
  if (word) actions.rule(word, "prefer");
});
onSubmit("key-form", () => {
  rememberKey($("key").value);
  rewrite();
});
$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) rewrite();
});
$("text").addEventListener("input", (event) => event.inputType === "insertFromPaste" && rewrite());
$("strength").onchange = $("retry").onclick = rewrite;
$("example").onclick = () => {
  $("text").value = EXAMPLE;
  rewrite();
};
$("copy-all").onclick = () => copy($("text").value, $("copy-all"));
$("keep").onclick = () => toggle("keep");
$("avoid").onclick = () => toggle("avoid");
$("previous").onclick = () => turn(-1);
$("next").onclick = () => turn(1);
$("theme").onclick = () => {
  localStorage.setItem("theme", $("theme").textContent.toLowerCase());
  setTheme(localStorage.getItem("theme"));
};
$("close").onclick = closeWord;
document.addEventListener("keydown", (event) => event.key === "Escape" && closeWord());
setTheme(localStorage.getItem("theme"));
