// Calls to the server, and what the writer is told when one fails.

const PATIENCE = 60_000; // milliseconds
const MESSAGES = {
  408: "The text did not reach the server in time.",
  413: "This is too large to rewrite at once. Divide it into smaller parts.",
  421: "The server does not answer under this address. Open the one that it printed.",
  503: "The server is busy.",
};

/** A failure that is worded for the writer. `retry` says whether trying again could help. */
export class Failure extends Error {
  constructor(message, retry = true) {
    super(message);
    this.retry = retry;
  }
}

let asking = null; // the open key dialog, which all waiting calls share

/** Resolves once the writer has given a key. Closing the dialog returns the focus to where it was. */
function askForKey(wasWrong) {
  const dialog = document.getElementById("key-dialog");
  const field = document.getElementById("key");
  asking ??= new Promise((resolve, reject) => {
    const title = wasWrong ? "That key is not right. Try another." : "This server needs its API key.";
    document.getElementById("key-label").textContent = title;
    field.value = dialog.returnValue = "";
    dialog.onclose = () => {
      asking = null;
      if (dialog.returnValue !== "use") return reject(new Failure("This server needs its API key."));
      sessionStorage.setItem("key", field.value.trim().replace(/[^ -~]/g, "?"));
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

/** Returns the answer to a GET, or with a `body` to a POST. */
export async function call(path, body, signal) {
  const key = sessionStorage.getItem("key");
  const headers = { "Content-Type": "application/json" };
  if (key) headers.Authorization = `Bearer ${key}`;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), PATIENCE);
  let response, answer;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value),
      signal: AbortSignal.any([deadline.signal, ...(signal ? [signal] : [])]),
    });
    answer = await response.text();
  } catch (error) {
    if (signal?.aborted) throw error;
    const late = deadline.signal.aborted;
    throw new Failure(late ? "The server has stopped answering." : "The server cannot be reached. Check that it is running.");
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return JSON.parse(answer);
  if (response.status === 401) {
    await askForKey(Boolean(key));
    return call(path, body, signal);
  }
  if (response.status === 422) throw new Failure(forWriter(JSON.parse(answer).detail), false);
  throw new Failure(MESSAGES[response.status] ?? "The server has a fault.", response.status !== 413);
}

/** Leaves out advice that is meant for the API's clients, or for the command line. */
function forWriter(detail) {
  if (detail.includes("/docs")) return "That is more than the server can take. Shorten it, or remove some rules.";
  return detail
    .replace(/ [^.]*--encoding.*/, " Save it as UTF-8, and open it again.")
    .replace(" Require it instead.", "");
}
