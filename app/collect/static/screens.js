// What every screen of a participant's page shares.

function present(...parts) {
  show(...parts);
  fitStimuli();
  presses.noteChange();
}

const notify = (text) => present(heading(study.title), make("p", { role: "alert" }, text));

// The banner of things that went wrong. It stays until it is closed, or until all is well again.
const problems = {
  lines: [],

  add(text) {
    problems.lines.push(text);
    const lines = problems.lines.map((line) => make("p", {}, line));
    const close = button(phrase("close"), problems.clear, "plain");
    close.addEventListener("mousedown", onmousedown);
    document.getElementById("problem").replaceChildren(make("div", {}, lines), close);
  },

  clear() {
    problems.lines = [];
    document.getElementById("problem").replaceChildren();
  },
};

// A press on such a button leaves the focus in the box, which keeps a phone's keyboard open.
const onmousedown = (event) => event.preventDefault();
