// Progress, export, and links for participants who have changed browser.

const REFRESH_SECONDS = 5;
const COLUMNS = {
  subject: "Participant",
  status: "Status",
  responses: "Responses",
  uncertainty: "Uncertainty",
  consented: "Consented",
  completion_code: "Code",
};
const FILES = {
  lists: "Every list, for swirlmc describe and analyze",
  volunteered: "Every phrase and its label, for swirlmc volunteer",
  answers: "Every answer, for swirlmc choices fit",
  rounds: "When each round ran, and any text left in the box",
  participants: "Status, completion codes and the order shown",
  versions: "The study's text and settings, after each edit",
};

const home = new URL(".", location.href).href;
// The token leaves the address bar, where a participant at the same screen could read it.
if (location.hash) sessionStorage.setItem(home, decodeURIComponent(location.hash.slice(1)));
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());

const ask = (route, body) =>
  request(`${home}api/researcher/${route}`, sessionStorage.getItem(home) ?? "", body, 120);
const explain = (error) =>
  tell("problem", error instanceof Refusal ? error.message : "The server does not answer.");

const summary = make("p", { role: "status" });
const finishedOnly = make("input", { type: "checkbox" });
const issued = make("div");
const table = make("table");

async function download(name) {
  const reply = await ask(`export/${name}.csv?finished_only=${finishedOnly.checked}`);
  const href = URL.createObjectURL(await reply.blob());
  make("a", { href, download: `${name}.csv` }).click();
}

async function newLink(id) {
  const warning = `Make a link with which ${id} goes on in another browser? Their present browser will be shut out.`;
  if (!confirm(warning)) return;
  const { key } = await (await ask("key", { id })).json();
  const value = `${home}?${new URLSearchParams({ [study.id_parameter]: id })}#key=${key}`;
  const box = make("input", { type: "text", id: "link", readonly: "", value });
  issued.replaceChildren(make("label", { for: "link" }, `Send this link to ${id} alone`), box);
  box.focus();
  box.select();
}

function cell(name, value) {
  if (value === null) return "";
  if (name === "uncertainty") return value.toFixed(3);
  if (name !== "consented") return String(value);
  return new Date(value).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

// Rows change in place, so that a refresh does not take the keyboard's focus.
function draw(people) {
  const count = (status) => people.filter((person) => person.status === status).length;
  const responses = people.reduce((sum, person) => sum + person.responses, 0);
  const text =
    `Joined: ${people.length}. Finished: ${count("finished")}. ` +
    `Started, not finished: ${count("started")}. Responses: ${responses}.`;
  if (summary.textContent !== text) summary.textContent = text;
  if (!people.length) return;
  const names = Object.keys(COLUMNS).filter((name) => name in people[0]);
  if (!table.tHead) {
    const titles = [...names.map((name) => COLUMNS[name]), "Changed browser"];
    const head = titles.map((title) => make("th", { scope: "col" }, title));
    table.append(make("thead", {}, make("tr", {}, head)), make("tbody"));
  }
  const body = table.tBodies[0];
  people.forEach((person, place) => {
    if (!body.rows[place]) {
      const action = button("New link", () => newLink(person.subject).catch(explain), "plain");
      action.ariaLabel = `New link for ${person.subject}`;
      const cells = names.map(() => make("td"));
      body.append(make("tr", {}, cells, make("td", {}, action)));
    }
    const { cells } = body.rows[place];
    names.forEach((name, column) => {
      const text = cell(name, person[name]);
      if (cells[column].textContent !== text) cells[column].textContent = text;
    });
  });
}

function layOut(files) {
  const offer = (name) =>
    make(
      "p",
      {},
      button(`${name}.csv`, () => download(name).catch(explain), name === files[0] ? "" : "plain"),
      make("span", { class: "quiet" }, FILES[name]),
    );
  main.append(
    summary,
    make("h2", {}, "Export"),
    make("label", {}, finishedOnly, " Only participants who have finished"),
    make("div", { class: "files" }, files.map(offer)),
    make("h2", { id: "people" }, "Participants"),
    issued,
    make("div", { class: "scroll", role: "region", "aria-labelledby": "people" }, table),
  );
}

async function refresh() {
  try {
    const { participants, files } = await (await ask("progress")).json();
    if (!summary.isConnected) layOut(files);
    draw(participants);
    tell("problem", "");
  } catch (error) {
    explain(error);
    if (error instanceof Refusal) return;
  }
  setTimeout(refresh, 1000 * REFRESH_SECONDS);
}

document.body.className = "wide";
show(heading(`Progress: ${study.title}`));
refresh();
