// Fluency and feature volunteering: a box, a clock, and lists of what was typed.

const WARN_AT_SECONDS = [300, 60, 30, 10];

const duration = (seconds) =>
  seconds >= 120 && seconds % 60 === 0
    ? phrase("minutes", { number: seconds / 60 })
    : phrase("seconds", { number: seconds });

// One clock stops while a phone sleeps, and the other can be set back.
function stopwatch(elapsed = 0) {
  const [steady, wall] = [performance.now(), Date.now()];
  return () => elapsed + Math.max(performance.now() - steady, Date.now() - wall) / 1000;
}

// The server's clock runs from Start. The wait before the prompt first appeared is given back,
// so a connection that drops just then costs no time.
function sincePrompt({ round, elapsed }) {
  const lag = kept.get("lag");
  if (lag?.round !== round) return elapsed;
  lag.seconds ??= elapsed;
  kept.set("lag", lag);
  return Math.max(0, elapsed - lag.seconds);
}

// A box that offers no help, and notes any that a keyboard gives all the same.
function responseBox(state, clock) {
  const element = make("input", {
    type: "text",
    id: "box",
    autocomplete: "off",
    autocorrect: "off",
    autocapitalize: "none",
    spellcheck: "false",
    writingsuggestions: "false",
    enterkeyhint: state.labels ? "next" : "send",
    "aria-labelledby": "heading box-label",
  });
  const blank = () => ({ round: state.round, text: "", first_key: null, input: "typed" });
  let draft = kept.get("draft")?.round === state.round ? kept.get("draft") : blank();
  element.value = draft.text;
  element.addEventListener("input", ({ inputType }) => {
    if (!element.value) draft = blank();
    else draft.first_key ??= clock();
    if (/^insertFrom(Paste|Drop)/.test(inputType)) draft.input = "pasted";
    if (inputType === "insertReplacementText") draft.input = "corrected";
    draft.text = element.value;
    kept.set("draft", draft);
  });
  function take() {
    const taken = { ...draft, text: oneLine(element.value) };
    draft = blank();
    element.value = "";
    kept.drop("draft");
    return taken;
  }
  return { element, take };
}

function showTimed(state) {
  const clock = stopwatch(sincePrompt(state));
  const box = responseBox(state, clock);
  const timer = make("span", { role: "timer" });
  const hint = make("p", { class: "hint", role: "status" });
  const lists = new Map(
    (state.labels ?? [null]).map((label) => {
      const name = label ?? phrase("your_responses");
      // Long lists scroll, and would otherwise come between the labels in the order of tabbing.
      const kind = label ? { tabindex: -1 } : { class: "said" };
      return [label, make("ul", { "aria-label": name, ...kind })];
    }),
  );
  let isOver = false;

  function list({ text, label }) {
    lists.get(label).append(make("li", {}, text));
    lists.get(label).scrollTop = lists.get(label).scrollHeight;
  }

  function say(text, isFine = false) {
    hint.classList.toggle("fine", isFine);
    hint.replaceChildren(text);
  }

  function add(label) {
    const [seconds, text] = [clock(), oneLine(box.element.value)];
    if (isOver || seconds > study.seconds) return end(phrase("time_up"));
    box.element.focus({ preventScroll: true });
    if (!text) return say(label ? phrase("need_phrase") : "");
    if ([...text].length > study.response_characters) {
      return say(phrase("too_long", { number: study.response_characters }));
    }
    outbox.add("response", { ...box.take(), uid: randomHex(12), label, seconds });
    if (study.show_responses) list({ text, label });
    say(phrase("added"), true);
  }

  function end(notice) {
    if (isOver) return;
    isOver = true;
    outbox.add("end", { round: state.round, unsent: oneLine(box.take().text.slice(0, 500)) });
    proceed(notice);
  }

  const finish = button(
    phrase("finish"),
    () => {
      if (finish.textContent === phrase("finish_confirm")) end();
      else tell("spoken", (finish.textContent = phrase("finish_confirm")));
    },
    "plain",
  );
  finish.addEventListener("blur", () => (finish.textContent = phrase("finish")));

  let shownSeconds = null;
  function tick() {
    if (!timer.isConnected) return;
    const left = Math.ceil(study.seconds - clock());
    if (left <= 0) return end(phrase("time_up"));
    if (left !== shownSeconds) {
      const time = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
      timer.textContent = phrase("time_left", { time });
      if (shownSeconds && WARN_AT_SECONDS.includes(left)) {
        tell("spoken", phrase("time_left", { time: duration(left) }));
      }
      shownSeconds = left;
    }
    finish.hidden = study.finish_after === null || clock() < study.finish_after;
    setTimeout(tick, 100);
  }

  function onsubmit(event) {
    event.preventDefault();
    // Enter picks no label, or the first would be favoured.
    if (state.labels) say(phrase(oneLine(box.element.value) ? "need_label" : "need_phrase"));
    else add(null);
  }

  // A press that leaves the focus in the box keeps a phone's keyboard open.
  const onmousedown = (event) => event.preventDefault();
  const column = (label) =>
    make(
      "div",
      {},
      make("button", { type: "button", onmousedown, onclick: () => add(label) }, label),
      lists.get(label),
    );
  const prompt = state.prompt ?? phrase(`${state.screen}_prompt`, state);
  const submit = !state.labels && make("button", { onmousedown }, phrase("add"));
  show(
    make("div", { class: "bar quiet" }, make("span", {}, roundOf(state)), timer),
    heading(prompt),
    make(
      "form",
      { onsubmit },
      make("label", { for: "box", id: "box-label" }, phrase(`${state.screen}_box`)),
      make("div", { class: "entry" }, box.element, submit),
    ),
    hint,
    state.labels ? make("div", { class: "labels" }, state.labels.map(column)) : lists.get(null),
    finish,
  );
  state.responses.forEach(list);
  box.element.focus({ preventScroll: true });
  tick();
}

const roundOf = ({ round, rounds }) =>
  rounds > 1 ? phrase("round", { number: round, total: rounds }) : "";
