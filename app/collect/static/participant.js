// From the instructions to the completion code. The server says which screen comes next.

let hasStopped = false;

function stop(error) {
  if (hasStopped) return;
  hasStopped = true;
  notify(reasonFor(error));
  // The person was deleted, or has moved to another browser, so nothing of theirs stays here.
  if (error.code === "key_unknown") storage.clear();
  if (!(error instanceof Refusal)) throw error;
}

// Sends what is waiting, then shows the screen that follows.
async function proceed(notice = "") {
  present(notice && heading(notice));
  const waiting = () => main.append(make("p", { role: "status" }, phrase("wait")));
  const slow = setTimeout(waiting, 1000);
  try {
    await Promise.all([outbox.flush(), presses.blank()]);
    const state = await call("screen");
    SCREENS[state.screen](state, notice);
  } catch (error) {
    stop(error);
  } finally {
    clearTimeout(slow);
  }
}

function showReady(state, notice) {
  function start() {
    problems.clear();
    storage.set("started", state.round);
    outbox.add("start", { round: state.round });
    proceed();
  }
  const isFirst = state.round === 1;
  const time = study.seconds && phrase("time_allowed", { time: duration(study.seconds) });
  present(
    heading(notice, notice && " ", isFirst ? phrase("instructions") : roundOf(state)),
    isFirst && prose(study.instructions),
    time && make("p", {}, time),
    make("div", { class: "row" }, button(phrase("start"), start)),
  );
}

function showDone({ code, url, debrief }, notice) {
  for (const what of ["clock", "draft", "last"]) storage.drop(what);
  const id = make("bdi", {}, participantId);
  present(
    heading(phrase("done")),
    make("p", {}, notice, notice && " ", phrase("saved")),
    prose(debrief),
    make("h2", {}, phrase("code")),
    make("p", { class: "code" }, make("bdi", { dir: "ltr" }, code)),
    make("p", { class: "quiet" }, phrase("id_label"), ": ", id),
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

// A link from the researcher replaces this browser's key only if the server still knows it.
async function takeKey(key) {
  notify(phrase("wait"));
  try {
    await call("screen", undefined, { key });
    storage.set("key", key);
    storage.set("joined", true);
    storage.drop("declined");
  } catch (refusal) {
    if (!storage.get("joined")) throw refusal;
  }
  putIdInAddress(participantId);
}

async function begin() {
  // A link from the researcher, opened over the page that refused the id, changes only the hash.
  addEventListener("hashchange", () => location.reload());
  try {
    localStorage.setItem("swirlmc", "");
    localStorage.removeItem("swirlmc");
  } catch {
    return notify(phrase("no_storage"));
  }
  participantId = linkedId ?? null;
  if (!participantId) {
    return study.without_id === "refuse" ? notify(phrase("id_missing")) : showConsent();
  }
  const issued = location.hash.match(/^#key=([0-9a-f]+)$/);
  if (issued) await takeKey(issued[1]);
  if (storage.get("joined")) proceed();
  else if (storage.get("declined")) await decline();
  else showConsent();
}

begin().catch(stop);
