// Talking to the server. A message stays in the browser's storage until it is acknowledged.

const api = `${location.origin}${location.pathname.replace(/\/?$/, "/")}api/`;
let participantId = null;

function phrase(name, values = {}) {
  const known = { positive: study.phrases.positive, negative: study.phrases.negative, ...values };
  return study.phrases[name].replace(/\{(\w+)\}/g, (blank, key) => known[key] ?? blank);
}

// crypto.randomUUID is missing on plain HTTP, as on a lab's own network.
function randomHex(bytes) {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}

// Pasted text may hold tabs, or half of a character.
const oneLine = (text) => text.replace(/[\p{Cc}\p{Cs}]/gu, " ").trim();

// By study and id, since one computer may serve many people.
const kept = {
  name: (what) => `swirlmc ${study.id} ${participantId.toLowerCase()} ${what}`,
  get: (what) => JSON.parse(localStorage.getItem(kept.name(what))),
  set: (what, value) => localStorage.setItem(kept.name(what), JSON.stringify(value)),
  drop: (what) => localStorage.removeItem(kept.name(what)),
};

// Tries until the server itself answers. A proxy's error or a Wi-Fi login page is no answer.
async function call(route, body) {
  for (let tries = 0; ; tries++) {
    try {
      const reply = await request(api + route, kept.get("key"), body, body ? 15 : 60);
      const result = await reply.json();
      if (!(body ? result.stored : result.screen)) throw new Error("Not the study's reply");
      tell("connection", "");
      return result;
    } catch (error) {
      if (error instanceof Refusal) {
        tell("connection", "");
        throw error;
      }
      if (tries > 0) tell("connection", phrase(error.cause ? "busy" : "offline"));
      await pause(Math.min(0.25 * 2 ** tries, 2) * (0.5 + Math.random()));
    }
  }
}

const outbox = {
  sending: Promise.resolve(),
  waiting: () => kept.get("outbox") ?? [],

  add(route, body) {
    kept.set("outbox", [...outbox.waiting(), { route, body, ticket: randomHex(8) }]);
    outbox.flush().catch(stop);
  },

  // Resolves once everything has been sent, in order.
  flush: () => (outbox.sending = outbox.sending.then(outbox.sendAll)),

  async sendAll() {
    for (let next; (next = outbox.waiting()[0]); ) {
      try {
        await call(next.route, next.body);
      } catch (refusal) {
        if (refusal.code === "key_unknown") throw refusal;
        if (refusal.code !== "out_of_turn") {
          const text = phrase("refused", { text: next.body.text ?? "" });
          tell("problem", `${text} (${refusal.message})`);
        }
      }
      const rest = outbox.waiting().filter(({ ticket }) => ticket !== next.ticket);
      if (rest.length) kept.set("outbox", rest);
      else kept.drop("outbox");
    }
  },
};

addEventListener("beforeunload", (event) => {
  if (participantId && outbox.waiting().length) event.preventDefault();
});
