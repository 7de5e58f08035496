// What the writer has made so far. It outlives a reload, and each change to it can be undone.

const STORED = ["text", "name", "content", "style", "strength", "document", "work", "rules", "selected"];
const MOST_UNDOS = 50;

export const state = {
  text: "", // the box, with the line endings of the file that it came from
  name: "", // of that file
  content: null, // its bytes in base64, until the text is edited
  style: "",
  strength: 0.5,
  document: null, // the text as it was last split: {source, text, sentences}
  work: {}, // by sentence key: {settings, candidates, notes, choice, bag, neighbours, avoided, complete}
  rules: [], // {kind, word}, the sentence's `key` for keep and prefer, and `start` for keep
  selected: null, // a sentence's key
  word: null, // the chosen word: {text, start, row, wording}
  joined: null, // the rewritten document: {text, content}
};

const undos = [];

const snapshot = () => Object.fromEntries(STORED.map((name) => [name, state[name]]));

export function remember() {
  undos.push(structuredClone(snapshot()));
  if (undos.length > MOST_UNDOS) undos.shift();
}

export const canUndo = () => undos.length > 0;

export function undo() {
  Object.assign(state, undos.pop(), { word: null });
}

export function save() {
  // A large document's results may not fit, and then its text alone is kept.
  for (const value of [snapshot(), { text: state.text }]) {
    try {
      return sessionStorage.setItem("state", JSON.stringify(value));
    } catch {
      sessionStorage.removeItem("state");
    }
  }
}

export function restore() {
  Object.assign(state, JSON.parse(sessionStorage.getItem("state")));
}

export const sentences = () => state.document?.sentences ?? [];

export const selectedSentence = () => sentences().find((sentence) => sentence.key === state.selected);

/** Gives each sentence a key from its wording, so that its work survives edits elsewhere. */
export function withKeys(found) {
  const seen = new Map();
  return found.map((sentence) => {
    seen.set(sentence.text, (seen.get(sentence.text) ?? 0) + 1);
    return { ...sentence, key: `${seen.get(sentence.text)} ${sentence.text}` };
  });
}

/** Returns the wording that stands in the rewrite: a candidate, or else the original. */
export function wordingOf(sentence) {
  const work = state.work[sentence.key];
  return work?.candidates.find((candidate) => candidate.text === work.choice) ?? { text: sentence.text };
}
