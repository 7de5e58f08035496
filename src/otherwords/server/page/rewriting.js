// Asks the server for whatever the state still lacks, a few sentences at a time.

import { call, Failure } from "./api.js";
import { selectedSentence, sentences, state, withKeys, wordingOf } from "./state.js";
import { fold, words } from "./words.js";

const ALTERNATIVES = 3;
const BATCH = 4;

/** Returns what the server needs to open the writer's document. */
export function source() {
  return { name: state.name, ...(state.content ? { content: state.content } : { text: state.text }) };
}

export async function split(limits, signal) {
  const length = [...state.text].length;
  if (length > limits.document_characters) {
    const [has, most] = [length, limits.document_characters].map((n) => n.toLocaleString("en"));
    throw new Failure(`The text has ${has} characters, and ${most} can be rewritten at once. Divide it into parts.`, false);
  }
  const given = source();
  const found = await call("page/split", given, signal);
  state.document = { source: given, text: found.text, sentences: withKeys(found.sentences) };
  const keys = new Set(sentences().map((sentence) => sentence.key));
  state.work = Object.fromEntries(Object.entries(state.work).filter(([key]) => keys.has(key)));
  state.rules = state.rules.filter((rule) => !rule.key || keys.has(rule.key));
  state.joined = null;
}

const rulesFor = (sentence, kind) =>
  state.rules.filter((rule) => rule.kind === kind && (!rule.key || rule.key === sentence.key));

function optionsFor(sentence) {
  const [avoid, prefer] = ["avoid", "prefer"].map((kind) => rulesFor(sentence, kind).map((rule) => rule.word));
  return { style: state.style || null, strength: state.strength, avoid, prefer };
}

function passageFor(sentence) {
  const kept = rulesFor(sentence, "keep").map(({ word, start }) => [start, start + [...word].length]);
  return { text: sentence.text, fixed: [...sentence.fixed, ...kept] };
}

/** A word to avoid applies to the whole text, so it is left out here and checked in `isReady`. */
const settingsOf = (sentence) => JSON.stringify([{ ...optionsFor(sentence), avoid: null }, passageFor(sentence)]);

export function isReady(sentence) {
  const work = state.work[sentence.key];
  if (sentence.note) return true;
  if (work?.settings !== settingsOf(sentence)) return false;
  const { avoid } = optionsFor(sentence);
  const shown = new Set(work.candidates.flatMap((candidate) => words(candidate.text)).map(fold));
  const gained = avoid.filter((word) => !work.avoided.includes(word));
  return !gained.some((word) => shown.has(fold(word))) && work.avoided.every((word) => avoid.includes(word));
}

async function fetchWork(batch, complete, signal) {
  const options = optionsFor(batch[0]);
  const body = { ...options, sentences: batch.map(passageFor), n: complete ? ALTERNATIVES : 1, explain: complete };
  const settings = batch.map(settingsOf);
  const results = await call("page/rewrite", body, signal);
  batch.forEach((sentence, i) => {
    const { candidates, notes, bag, neighbours } = results[i];
    const before = state.work[sentence.key];
    // Looking at a sentence's alternatives must not change the wording that stands.
    const choice = isReady(sentence) ? before.choice : (candidates[0]?.text ?? null);
    const standing = wordingOf(sentence);
    if (choice === standing.text && !candidates.some((c) => c.text === choice)) candidates.push(standing);
    state.work[sentence.key] = { settings: settings[i], avoided: options.avoid, candidates, notes, choice, bag, neighbours, complete };
  });
}

/** Does the next piece of work, and returns false if there was none. The open sentence goes first. */
export async function advance(signal) {
  const open = selectedSentence();
  if (open && !open.note && !(isReady(open) && state.work[open.key].complete)) {
    await fetchWork([open], true, signal);
    return true;
  }
  const waiting = sentences().filter((sentence) => !isReady(sentence));
  if (!waiting.length) return false;
  const options = JSON.stringify(optionsFor(waiting[0]));
  const size = waiting.length === sentences().length ? 1 : BATCH; // so that the first appears soon
  const batch = waiting.slice(0, size).filter((sentence) => JSON.stringify(optionsFor(sentence)) === options);
  await fetchWork(batch, false, signal);
  return true;
}

/** Has the server put the chosen wordings into the document. One that does not fit is withdrawn. */
export async function join(signal) {
  const chosen = sentences().map((sentence, i) => [i, state.work[sentence.key]?.choice]);
  const choices = Object.fromEntries(chosen.filter(([, choice]) => choice));
  const joined = await call("page/join", { ...state.document.source, choices }, signal);
  for (const index of joined.refused) {
    const work = state.work[sentences()[index].key];
    work.candidates = work.candidates.filter((candidate) => candidate.text !== work.choice);
    work.choice = work.candidates[0]?.text ?? null;
    work.notes = ["No rewrite fitted the layout here."];
  }
  if (joined.refused.length) return join(signal);
  state.joined = joined;
}
