// Finds the recorder. Each side proves that it has the pairing token without sending it, so a program that
// merely holds the port learns nothing and gets no browser. The other side is listener.go.

const protocol = 1;

export interface Connection {
  socket: WebSocket;
  /** Tells one run of the recorder from the next. */
  recording: string;
}

const notRecording = "Not recording. Run `testwright record --extension` in your project.";
const setUpAgain = "Run `testwright extension`, and reload this extension.";
const handshakeMs = 5000;

/** The error's message is for the user. */
export async function connect(): Promise<Connection> {
  // Read each time, so that a new token or port needs no reload.
  const { port, token } = await readJSON<{ port: number; token: string }>(
    chrome.runtime.getURL("pairing.json"),
    `Not paired. ${setUpAgain}`,
  );
  // The browser delays a WebSocket after failures, and lists each as an error, so a request goes first.
  const offer = await readJSON<{ protocol: number; challenge: string }>(
    `http://127.0.0.1:${port}/challenge?protocol=${protocol}`,
    notRecording,
    "POST",
  );
  if (offer.protocol !== protocol) throw new Error(`The recorder is of another version. ${setUpAgain}`);

  const nonce = crypto.randomUUID();
  const proofOf = (side: string) => sign(token, `${side} ${port} ${offer.challenge} ${nonce}`);
  const expected = await proofOf("recorder");
  const query = new URLSearchParams({ challenge: offer.challenge, nonce, proof: await proofOf("extension") });
  const socket = new WebSocket(`ws://127.0.0.1:${port}/relay?${query}`);
  const welcome = await firstMessage(socket).catch(() => undefined);
  if (welcome?.proof !== expected) {
    socket.close();
    throw new Error(`The recorder has another pairing token. ${setUpAgain}`);
  }
  return { socket, recording: welcome.recording };
}

async function readJSON<T>(address: string, failure: string, method = "GET"): Promise<T> {
  try {
    const signal = AbortSignal.timeout(handshakeMs);
    return await (await fetch(address, { method, signal, cache: "no-store", credentials: "omit" })).json();
  } catch {
    throw new Error(failure);
  }
}

async function firstMessage(socket: WebSocket): Promise<{ proof: string; recording: string }> {
  const text = await new Promise<string>((resolve, reject) => {
    socket.onmessage = (event) => resolve(event.data);
    socket.onclose = reject;
    setTimeout(reject, handshakeMs);
  });
  return JSON.parse(text);
}

async function sign(token: string, text: string): Promise<string> {
  const bytes = (it: string) => new TextEncoder().encode(it);
  const key = await crypto.subtle.importKey("raw", bytes(token), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(text)));
  return Array.from(signature, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
