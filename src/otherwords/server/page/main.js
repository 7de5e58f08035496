// Answers what the writer does: it changes the state, draws it, and lets the server catch up.

import { call, Failure } from "./api.js";
import { copyText, readFile, saveFile } from "./files.js";
import { advance, join, source, split } from "./rewriting.js";
import { remember, restore, save, selectedSentence, sentences, state, undo } from "./state.js";
import { $, drawError, drawResult, drawSource, drawStyles } from "./view.js";
import { compared, fold } from "./words.js";

const EXAMPLE = `Hi Sam,

I need to change my flight to Lisbon because the meeting begins on 12 May. Could you check whether there are any seats left on the morning flight? If it costs more than $200, please let me know before you book it.

Best wishes,
Ngozi
`;

let model = null;
let running = new AbortController();
let busy = false;
let wantsSplit = false; // the writer has asked for the text in the box, and it is not split yet

function draw() {
  drawSource();
  drawResult(actions, busy);
  save();
}

async function loadModel() {
  const facts = await call("v1/model");
  if (model) return;
  model = facts;
  if (!model.styles.includes(state.style)) state.style = "";
  $("strength-control").hidden = model.task !== "paraphrase";
  drawStyles(model.styles, actions);
}

/** Brings the rewrite up to date with the state, in place of any such work that is under way. */
async function update() {
  running.abort();
  const { signal } = (running = new AbortController());
  [busy, state.joined] = [true, null];
  drawError(null);
  draw();
  try {
    if (!model) await loadModel();
    if (wantsSplit && state.text.trim()) await split(model.limits, signal);
    else if (wantsSplit) state.document = null;
    signal.throwIfAborted();
    wantsSplit = false;
    do draw();
    while (await advance(signal));
    if (state.document) await join(signal);
  } catch (error) {
    if (signal.aborted) return;
    drawError(error instanceof Failure ? error : new Failure("The server's answer could not be read."));
  }
  if (signal.aborted) return;
  busy = false;
  draw();
}

/** Makes a change that Undo can take back. */
function change(values) {
  remember();
  Object.assign(state, values);
  update();
}

function rewrite(values = {}) {
  wantsSplit = true;
  const isNew = JSON.stringify(source()) !== JSON.stringify(state.document?.source);
  if (Object.keys(values).length || (isNew && state.document)) change(values);
  else update();
}

const actions = {
  setStyle: (style) => rewrite({ style }),

  select(key) {
    Object.assign(state, { selected: key, word: null });
    update();
    $("sentence").focus({ preventScroll: true });
    $("sentence").scrollIntoView({ block: "nearest" });
  },

  use(choice) {
    const work = state.work[state.selected];
    if (work && work.choice !== choice) change({ work: { ...state.work, [state.selected]: { ...work, choice } } });
  },

  chooseWord(word) {
    const isChosen = state.word?.row === word.row && state.word.start === word.start;
    state.word = isChosen ? null : word;
    draw();
    if (state.word) $("keep").focus();
  },

  /** Keep holds one place in the original. For a word that the original lacks, it means prefer. */
  keepRule() {
    const { text, start, wording } = state.word;
    const alike = (sentence) => compared("", sentence).filter((part) => part.isWord && fold(part.text) === fold(text));
    const inSource = alike(selectedSentence().text);
    const kept = inSource[alike(wording).findIndex((part) => part.start === start)] ?? inSource.at(-1);
    const key = state.selected;
    return kept ? { kind: "keep", word: kept.text, key, start: kept.start } : { kind: "prefer", word: text, key };
  },

  findRule: ({ kind, word, key, start }) =>
    state.rules.find((rule) => rule.kind === kind && fold(rule.word) === fold(word) && rule.key === key && rule.start === start),

  /** Adds a rule in place of those that contradict it, or removes it if it is there. */
  toggleRule(rule) {
    const found = actions.findRule(rule);
    const contradicts = (other) => fold(other.word) === fold(rule.word) && (other.kind === "avoid") !== (rule.kind === "avoid");
    const others = state.rules.filter((other) => other !== found && !contradicts(other));
    change({ rules: found ? others : [...others, rule] });
  },

  toggleWord: (kind, word) => actions.toggleRule(kind === "avoid" ? { kind, word } : { kind, word, key: state.selected }),
};

function turn(by) {
  const all = sentences();
  state.selected = all.at((all.indexOf(selectedSentence()) + by) % all.length).key;
  state.word = null;
  update();
  document.querySelector('.sentence[aria-current="true"]').scrollIntoView({ block: "nearest" });
}

function closeSentence() {
  const opener = document.querySelector('.sentence[aria-current="true"]');
  Object.assign(state, { selected: null, word: null });
  draw();
  opener?.focus();
}

async function openFile(file) {
  try {
    if (!model) await loadModel();
    if (file.size > 0.7 * model.limits.document_body_bytes) throw new Failure(`${file.name} is too large to open here.`, false);
    const content = await readFile(file);
    const { text } = await call("page/split", { name: file.name, content });
    rewrite({ text, content, name: file.name, selected: null });
  } catch (error) {
    drawError(new Failure(error instanceof Failure ? error.message : `${file.name} could not be read.`, false));
  }
}

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
  const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  $("theme").textContent = dark ? "Light" : "Dark";
}

function onKey(event) {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return rewrite();
  if (key === "Escape" && !$("key-dialog").open && state.selected) {
    if (!state.word) return closeSentence();
    const { row, start } = state.word;
    actions.chooseWord(state.word);
    return document.querySelector(`[data-focus="word ${row} ${start}"]`)?.focus();
  }
  if (target.role !== "button") return;
  if (key === "Enter" || key === " ") {
    event.preventDefault();
    target.click();
  }
  ({ ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling })[key]?.focus();
}

$("text").onpaste = ({ target }) => {
  const replacesAll = target.selectionEnd - target.selectionStart === target.value.length;
  if (replacesAll) state.name = ""; // the new text is not in the old file's format
};
$("text").oninput = (event) => {
  const typed = $("text").value;
  state.text = state.name && state.text.includes("\r\n") ? typed.replaceAll("\n", "\r\n") : typed;
  state.content = null;
  if (!typed) state.name = "";
  if (event.inputType === "insertFromPaste") return rewrite();
  drawSource();
  save();
};
$("rewrite").onclick = () => rewrite();
$("retry").onclick = () => {
  update();
  $("rewrite").focus();
};
$("dismiss").onclick = () => drawError(null);
$("strength").onchange = () => rewrite({ strength: Number($("strength").value) });
$("example").onclick = () => {
  rewrite({ text: EXAMPLE });
  $("rewrite").focus();
};
$("clear").onclick = () => {
  rewrite({ text: "", name: "", content: null, rules: [], selected: null });
  $("text").focus();
};
$("undo").onclick = () => {
  undo();
  wantsSplit = false;
  update();
};
$("open").onclick = () => $("file").click();
$("file").onchange = async () => {
  if ($("file").files.length) await openFile($("file").files[0]);
  $("file").value = "";
};
$("save").onclick = () => saveFile(state.joined.content, state.document.source.name);
$("copy").onclick = async () => {
  if (!(await copyText(state.joined.text, $("copy")))) {
    return drawError(new Failure("The browser refused to copy. Select the text and copy it.", false));
  }
  $("copy").textContent = "Copied";
  setTimeout(() => ($("copy").textContent = "Copy"), 1500);
};
$("keep").onclick = () => actions.toggleRule(actions.keepRule());
$("avoid").onclick = () => actions.toggleWord("avoid", state.word.text);
$("add").onsubmit = (event) => {
  event.preventDefault();
  const word = $("new-word").value.trim();
  $("new-word").value = "";
  if (word) actions.toggleWord("prefer", word);
};
$("previous").onclick = () => turn(-1);
$("next").onclick = () => turn(1);
$("close").onclick = closeSentence;
$("theme").onclick = () => {
  localStorage.setItem("theme", $("theme").textContent.toLowerCase());
  setTheme(localStorage.getItem("theme"));
};
document.addEventListener("keydown", onKey);

setTheme(localStorage.getItem("theme"));
restore();
update();
