// Requests to the server, each with the visitor's token.
// The token goes in a header, so no other site can make the browser send it.

const UNREACHABLE = "The server cannot be reached. Check your connection.";

function storage(name, instead) {
  try {
    return window[name] ?? instead;
  } catch {
    return instead;
  }
}

// A private window refuses storage to a framed page, such as a Space's, but allows these cookies.
function cookies(lifetime) {
  return new Proxy({}, {
    get: (memory, name) => memory[name] ?? document.cookie.match(`(?:^|; )${name}=([^;]*)`)?.[1],
    set(memory, name, value) {
      document.cookie = `${name}=${value}; Secure; SameSite=None; Partitioned; ${lifetime}`;
      return Reflect.set(memory, name, value);
    },
  });
}

export const lasting = storage("localStorage", cookies("Max-Age=31536000"));
export const thisTab = storage("sessionStorage", cookies(""));
export const keys = storage("sessionStorage", {}); // never a cookie

// Anyone can write such a link. Taken on trust, it would hand this visitor's chats to its author.
export async function takeOwnerLink() {
  const secret = location.hash.match(/^#owner=(.+)/)?.[1];
  if (!secret) return {};
  history.replaceState(null, "", location.pathname + location.search);
  const headers = { "X-Dogeared-Token": secret };
  const reply = await fetch(new URL("app/owner", document.baseURI), { headers }).catch(() => {});
  if (!reply || reply.status >= 500) return { fault: UNREACHABLE };
  if (!reply.ok) return { fault: "The secret in that owner link is not right." };
  lasting.dogearedToken = secret;
  return { entered: true };
}

export const firstOwnerLink = await takeOwnerLink();
lasting.dogearedToken ||= [...crypto.getRandomValues(new Uint32Array(6))]
  .map((number) => number.toString(36))
  .join("-");

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// `body` may be a File, a FormData, or an object to send as JSON.
export async function request(path, { body, signal, withKey } = {}) {
  const headers = {
    "X-Dogeared-Token": lasting.dogearedToken,
    "X-Dogeared-Zone": Intl.DateTimeFormat().resolvedOptions().timeZone,
    "X-Dogeared-Passcode": lasting.dogearedPasscode ?? "",
  };
  if (withKey && keys.dogearedKey) {
    for (const [name, value] of Object.entries(JSON.parse(keys.dogearedKey))) {
      headers[`X-Dogeared-${name}`] = value;
    }
  }
  if (body && !(body instanceof Blob || body instanceof FormData)) {
    body = JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value);
    headers["Content-Type"] = "application/json";
  }
  const url = new URL(`app/${path}`, document.baseURI);
  const response = await fetch(url, { method: body ? "POST" : "GET", headers, body, signal }).catch(
    () => Promise.reject(new Refusal(UNREACHABLE)),
  );
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  if (response.status === 401) document.dispatchEvent(new CustomEvent("locked", { detail: error }));
  throw new Refusal(error ?? `The server answered with error ${response.status}.`, response.status);
}

export async function call(path, options) {
  return (await request(path, options)).json();
}

// The objects in an event stream.
export async function* frames(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read; !(read = await reader.read()).done; ) {
    const lines = (rest + read.value).split("\n\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line.slice("data: ".length));
  }
}
