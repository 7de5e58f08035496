// Draws the state. The writer's text only ever goes into text nodes.

import { isReady } from "./rewriting.js";
import { canUndo, selectedSentence, sentences, state, wordingOf } from "./state.js";
import { compared, fold, words } from "./words.js";

const DOUBTFUL = 0.6; // a lower confidence is flagged
const RULE_NAMES = { keep: "Keep", avoid: "Avoid", prefer: "Prefer" };

export const $ = (id) => document.getElementById(id);

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") made.onclick = value;
    else made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

/** `data-focus` names a control, so that the focus can return to it once it has been drawn again. */
function chip(name, label, attributes, action) {
  // The second click of a double click would land on whichever chip has moved under it.
  const onclick = (event) => event.detail < 2 && action();
  return element("li", {}, element("button", { type: "button", "data-focus": name, onclick, ...attributes }, label));
}

const isDoubtful = (wording) => (wording.confidence ?? 1) < DOUBTFUL;

const hasRule = (kind, word) =>
  state.rules.some((rule) => rule.kind === kind && fold(rule.word) === fold(word) && (!rule.key || rule.key === state.selected));

export function drawStyles(styles, actions) {
  const labels = ["", ...styles].map((style) => {
    const input = element("input", { type: "radio", name: "style", value: style });
    input.onchange = () => actions.setStyle(style);
    return element("label", {}, input, style ? style[0].toUpperCase() + style.slice(1) : "Standard");
  });
  $("styles").append(...labels);
  $("styles").hidden = !styles.length;
}

export function drawSource() {
  if ($("text").value !== state.text.replace(/\r\n?/g, "\n")) $("text").value = state.text;
  $("text").readOnly = /\.docx$/i.test(state.name);
  $("file-name").textContent = state.name;
  $("file-name").hidden = !state.name;
  $("clear").hidden = !state.text;
  $("example").hidden = Boolean(state.text);
  const count = words(state.text).length;
  $("count").textContent = count ? `${count.toLocaleString("en")} word${count > 1 ? "s" : ""}` : "";
  $("strength").value = state.strength;
  for (const input of $("styles").elements) input.checked = input.value === state.style;
}

let drawn = { text: null, nodes: [] };

/** Lays the document out once, and after that redraws only the sentences that have changed. */
function drawOutput(actions) {
  const text = state.document?.text ?? "";
  if (drawn.text !== text || drawn.nodes.length !== sentences().length) {
    const [letters, parts] = [[...text], document.createDocumentFragment()];
    let done = 0;
    const nodes = sentences().map(({ start, end, key }, i) => {
      const attributes = { role: "button", tabindex: 0, "data-focus": `sentence ${i}`, onclick: () => actions.select(key) };
      const node = element("span", attributes);
      parts.append(letters.slice(done, start).join(""), node);
      done = end;
      return { node, original: letters.slice(start, end).join("") };
    });
    if (text) parts.append(letters.slice(done).join(""));
    $("output").replaceChildren(parts);
    drawn = { text, nodes };
  }
  sentences().forEach((sentence, i) => {
    const [entry, wording] = [drawn.nodes[i], wordingOf(sentence)];
    entry.node.className = `sentence ${isReady(sentence) ? "" : "waiting"} ${isDoubtful(wording) ? "doubtful" : ""}`;
    entry.node.title = isDoubtful(wording) ? "Check this sentence: it may not say what you meant." : "";
    entry.node.ariaCurrent = sentence.key === state.selected;
    if (entry.wording === wording.text) return;
    entry.wording = wording.text;
    const marked = compared(sentence.text, wording.text).map((part) => (part.isNew ? element("mark", {}, part.text) : part.text));
    entry.node.replaceChildren(...(wording.text === sentence.text ? [entry.original] : marked));
  });
}

function wordingRow(sentence, wording, row, actions) {
  const inSource = row === 0;
  let count = 0;
  const parts = compared(sentence.text, wording.text).map(({ text, start, isWord, isNew }) => {
    if (!isWord) return text;
    const attributes = {
      class: isNew ? "word changed" : "word",
      role: "button",
      tabindex: count++ ? -1 : 0,
      "aria-pressed": state.word?.row === row && state.word.start === start,
      "data-focus": `word ${row} ${start}`,
      onclick: () => actions.chooseWord({ text, start, row, wording: wording.text }),
    };
    return element("span", attributes, text);
  });
  const percent = wording.confidence == null ? "" : `${Math.round(100 * wording.confidence)}% sure`;
  const inUse = wordingOf(sentence).text === wording.text;
  const use = { type: "button", "aria-pressed": inUse, "data-focus": `use ${row}`, onclick: () => actions.use(inSource ? null : wording.text) };
  return element(
    "li",
    {},
    element("p", { class: "words" }, ...parts),
    element("span", { class: isDoubtful(wording) ? "confidence low" : "confidence" }, inSource ? "Your original" : percent),
    element("button", use, inUse ? "In use" : "Use"),
  );
}

/** Rewords the library's notes, which speak of options and tools that the page lacks. */
function noteFor(sentence, work) {
  if (sentence.note) return `This stays as it is. ${sentence.note}`;
  if (!isReady(sentence) || !work.complete) return "Looking for more wordings…";
  if (work.candidates.length) return "";
  const note = work.notes.find((text) => !text.startsWith("Found"));
  if (note?.includes("tokens")) return "This sentence is too long to rewrite. Divide it in your text.";
  return note ?? "No other wording kept the meaning. Try another style or strength, or fewer rules.";
}

function drawSentence(actions) {
  const sentence = selectedSentence();
  $("sentence").hidden = !sentence;
  if (!sentence) return;
  const work = state.work[sentence.key];
  $("sentence-label").textContent = `Sentence ${sentences().indexOf(sentence) + 1} of ${sentences().length}`;
  const wordings = [{ text: sentence.text }, ...(work?.candidates ?? [])];
  $("wordings").replaceChildren(...wordings.map((wording, row) => wordingRow(sentence, wording, row, actions)));
  $("sentence-note").textContent = noteFor(sentence, work);
  $("word-hint").hidden = Boolean(state.word);
  $("word-tools").hidden = !state.word;
  $("chosen").textContent = state.word?.text ?? "";
  $("keep").ariaPressed = Boolean(state.word && actions.findRule(actions.keepRule()));
  $("avoid").ariaPressed = Boolean(state.word && hasRule("avoid", state.word.text));
  const toggles = (kind, weights) =>
    Object.keys(weights ?? {}).map((word) =>
      chip(`${kind} ${word}`, word, { "aria-pressed": hasRule(kind, word) }, () => actions.toggleWord(kind, word)),
    );
  const near = state.word && Object.entries(work?.neighbours ?? {}).find(([word]) => word === fold(state.word.text));
  $("neighbours").replaceChildren(...toggles("prefer", near?.[1]));
  $("planner").hidden = !Object.keys(work?.bag ?? {}).length;
  $("bag").replaceChildren(...toggles("avoid", work?.bag));
}

export function drawResult(actions, busy) {
  const focused = document.activeElement;
  const wasInPanel = $("sentence").contains(focused);
  drawOutput(actions);
  drawSentence(actions);
  $("rules").replaceChildren(
    ...state.rules.map((rule, i) => {
      const label = `${RULE_NAMES[rule.kind]} “${rule.word}”`;
      return chip(`rule ${i}`, `${label} ×`, { class: rule.kind, "aria-label": `Remove: ${label}` }, () => actions.toggleRule(rule));
    }),
  );
  const [total, ready] = [sentences().length, sentences().filter(isReady).length];
  $("result").ariaBusy = busy;
  Object.assign($("progress"), { hidden: !busy, max: total || 1, value: ready });
  $("legend").hidden = !total;
  $("undo").disabled = !canUndo();
  $("copy").disabled = $("save").disabled = !state.joined?.text.trim();
  $("status").textContent = busy ? `Rewriting… ${total ? `${ready} of ${total}` : ""}` : summary(ready === total);
  if (focused && !focused.isConnected) {
    const again = [...document.querySelectorAll("[data-focus]")].find((node) => node.dataset.focus === focused.dataset.focus);
    (again ?? (wasInPanel ? $("sentence") : $("rewrite"))).focus({ preventScroll: true });
  }
}

function summary(isFinished) {
  if (!state.document || !isFinished) return "";
  if (!sentences().length) return "No sentence was found. Greetings, headings and code stay as they are.";
  const doubtful = sentences().map(wordingOf).filter(isDoubtful).length;
  return `${doubtful ? `${doubtful} to check. ` : ""}Choose a sentence for other wordings.`;
}

export function drawError(failure) {
  $("error").hidden = !failure;
  $("error-text").textContent = failure?.message ?? "";
  $("retry").hidden = !failure?.retry;
}
