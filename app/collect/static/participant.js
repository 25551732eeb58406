// From consent to the completion code. The server says which screen comes next.

const link = new URLSearchParams(location.search);

function fromLink(name) {
  const found = [...link].find(([key]) => key.toLowerCase() === name.toLowerCase());
  return found && oneLine(found[1].slice(0, 200));
}

// Paragraphs, '# ' headings and '- ' lists.
function prose(text) {
  const blocks = text.replace(/^# .*/gm, "\n$&\n").split(/\n\s*\n/);
  return blocks.map((block) => block.trim()).flatMap((block) => {
    if (block.startsWith("# ")) return make("h2", {}, block.slice(2));
    const [lead, ...points] = block.split(/^\s*- /m);
    const items = points.map((point) => make("li", {}, point));
    return [lead && make("p", {}, lead), items.length > 0 && make("ul", {}, items)];
  });
}

const notify = (text) => show(heading(study.title), make("p", { role: "alert" }, text));
const stop = (error) => notify(error.message);

// Sends what is waiting, then shows the screen that follows.
async function proceed(notice = "") {
  show(notice && heading(notice));
  const slow = setTimeout(() => main.append(make("p", { role: "status" }, phrase("wait"))), 400);
  try {
    await outbox.flush();
    const state = await call("screen");
    SCREENS[state.screen](state, notice);
  } catch (error) {
    stop(error);
  } finally {
    clearTimeout(slow);
  }
}

function showConsent(problem = "") {
  const known = study.id_parameters.map(fromLink).find(Boolean);
  const asks = study.without_id === "ask" && (!known || problem);
  const unaided = { autocomplete: "off", autocorrect: "off", autocapitalize: "none" };
  const box = make("input", { type: "text", id: "id", required: "", maxlength: 64, ...unaided });
  const agree = make("button", {}, phrase("agree"));
  const hint = make("p", { class: "hint", role: "alert" });

  async function onsubmit(event) {
    event.preventDefault();
    if (agree.ariaDisabled) return;
    agree.ariaDisabled = "true";
    participantId = asks ? oneLine(box.value) : (known ?? participantId ?? `p${randomHex(5)}`);
    // The key is kept before it is sent, so that a lost reply cannot lock its owner out.
    if (!kept.get("key")) kept.set("key", randomHex(24));
    putIdInAddress(participantId);
    const extras = study.link_parameters.map((name) => [name, fromLink(name)]);
    const given = Object.fromEntries(extras.filter(([, value]) => value));
    try {
      await call("join", { id: participantId, version: study.version, link: given });
      kept.set("joined", true);
      proceed();
    } catch (refusal) {
      putIdInAddress(known);
      if (!asks && study.without_id === "ask" && refusal.code === "id_invalid") {
        return showConsent(refusal.message);
      }
      agree.ariaDisabled = null;
      hint.replaceChildren(refusal.message);
      hint.scrollIntoView({ block: "nearest" });
    }
  }

  const decline = button(phrase("decline"), () => notify(phrase("declined")), "plain");
  const field = asks ? [make("label", { for: "id" }, phrase("id_label")), box] : [];
  show(
    heading(study.title),
    prose(study.consent),
    make("form", { onsubmit }, field, make("div", { class: "row" }, agree, decline), hint),
  );
  if (problem) {
    hint.replaceChildren(problem);
    box.focus();
  }
}

// A reload then finds the same person, and the bare link stays free for the next.
function putIdInAddress(id) {
  const query = new URLSearchParams(link);
  const name = study.id_parameters.find(fromLink) ?? study.id_parameters[0];
  for (const key of link.keys()) if (key.toLowerCase() === name.toLowerCase()) query.delete(key);
  if (id) query.set(name, id);
  history.replaceState(null, "", `${location.pathname}?${query}`);
}

function showReady(state, notice) {
  function start() {
    tell("problem", "");
    if (kept.get("lag")?.round !== state.round) kept.set("lag", { round: state.round });
    outbox.add("start", { round: state.round });
    proceed();
  }
  const isFirst = state.round === 1;
  const time = study.seconds && phrase("time_allowed", { time: duration(study.seconds) });
  show(
    heading(notice, notice && " ", isFirst ? phrase("instructions") : roundOf(state)),
    isFirst && prose(study.instructions),
    time && make("p", {}, time),
    make("div", { class: "row" }, button(phrase("start"), start)),
  );
}

function showDone({ code, url, debrief }, notice) {
  show(
    heading(phrase("done")),
    make("p", {}, notice, notice && " ", phrase("saved")),
    prose(debrief),
    make("h2", {}, phrase("code")),
    make("p", { class: "code" }, code),
    url && make("p", {}, make("a", { href: url, class: "button" }, phrase("return"))),
  );
}

const SCREENS = {
  ready: showReady,
  fluency: showTimed,
  volunteering: showTimed,
  question: showQuestion,
  done: showDone,
};

// The second half of a double click, or a key held down, must not act on the next screen.
// A click that follows typing is a new one, however soon it comes.
let hasTyped = false;
function ignoreEcho(event) {
  const isSecond = event.detail > 1 && !hasTyped;
  if (event.type === "click") hasTyped = false;
  const isHeld = event.repeat && event.key === "Enter";
  if (isHeld || (isSecond && event.target.closest("button"))) {
    event.preventDefault();
    event.stopPropagation();
  }
}

async function begin() {
  addEventListener("click", ignoreEcho, true);
  addEventListener("keydown", ignoreEcho, true);
  addEventListener("input", ({ target }) => (hasTyped = target.type === "text"), true);
  // A link from the researcher, opened over the page that refused the id, changes only the hash.
  addEventListener("hashchange", () => location.reload());
  try {
    localStorage.setItem("swirlmc", "");
    localStorage.removeItem("swirlmc");
  } catch {
    return notify(phrase("no_storage"));
  }
  participantId = study.id_parameters.map(fromLink).find(Boolean) ?? null;
  if (!participantId) {
    return study.without_id === "refuse" ? notify(phrase("id_missing")) : showConsent();
  }
  const issued = location.hash.match(/^#key=([0-9a-f]+)$/);
  if (issued) {
    kept.set("key", issued[1]);
    kept.set("joined", true);
    putIdInAddress(participantId);
  }
  if (kept.get("joined")) proceed();
  else showConsent();
}

begin();
