// Calls to the server.

export class Refused extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export function rememberKey(key) {
  sessionStorage.setItem("key", key.trim().replace(/[^ -~]/g, "?"));
}

export async function post(path, body, signal) {
  const key = sessionStorage.getItem("key");
  const headers = { "Content-Type": "application/json" };
  if (key) headers.Authorization = `Bearer ${key}`;
  let response;
  try {
    response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal });
  } catch (error) {
    if (signal.aborted) throw error;
    throw new Refused("The server cannot be reached. Check that otherwords serve is running.", 0);
  }
  if (response.ok) return response.json();
  const { status } = response;
  if (status === 401) {
    throw new Refused(key ? "That API key is not right." : "This server needs an API key.", status);
  }
  const { detail } = await response.json().catch(() => ({}));
  throw new Refused(detail ?? `The server answered with status ${status}.`, status);
}
