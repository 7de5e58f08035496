// Words of a text, and which of them are new.

const WORD = /([\p{L}\p{N}\p{M}]+(?:['’.,:@_/-][\p{L}\p{N}\p{M}]+)*)/u;

export const fold = (word) => word.toLowerCase().replaceAll("’", "'");

/** Gaps and words by turns, beginning and ending with a gap. */
export const pieces = (text) => text.split(WORD);

export const words = (text) => pieces(text).filter((_, i) => i % 2);

/** For each word of `text`, whether it lies outside a longest subsequence shared with `source`. */
export function changed(source, text) {
  const [old, now] = [source, text].map((own) => words(own).map(fold));
  const shared = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      shared[i][j] =
        old[i] === now[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const flags = now.map(() => true);
  for (let i = 0, j = 0; i < old.length && j < now.length; ) {
    if (old[i] === now[j]) flags[(i++, j++)] = false;
    else if (shared[i + 1][j] >= shared[i][j + 1]) i++;
    else j++;
  }
  return flags;
}

/** Whether one sentence could be an edit of the other. */
export function isAlike(first, second) {
  const flags = changed(first, second);
  return 2 * flags.filter(Boolean).length < flags.length;
}
