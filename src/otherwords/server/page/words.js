// The words of a text, and which of them are new.

const WORD = /([\p{L}\p{N}\p{M}]+(?:['’.,:@_/-][\p{L}\p{N}\p{M}]+)*)/u;

export const fold = (word) => word.toLowerCase().replaceAll("’", "'");

/** Returns gaps and words by turns, beginning and ending with a gap. */
export const pieces = (text) => text.split(WORD);

export const words = (text) => pieces(text).filter((_, i) => i % 2);

/** Returns the pieces of `text`, each with its offset in characters. A word that only moved is not new. */
export function compared(source, text) {
  const unused = new Map();
  for (const word of words(source).map(fold)) unused.set(word, (unused.get(word) ?? 0) + 1);
  let start = 0;
  return pieces(text).map((piece, i) => {
    const isWord = i % 2 === 1;
    const left = unused.get(fold(piece)) ?? 0;
    if (isWord) unused.set(fold(piece), left - 1);
    const part = { text: piece, start, isWord, isNew: isWord && left <= 0 };
    start += [...piece].length;
    return part;
  });
}
