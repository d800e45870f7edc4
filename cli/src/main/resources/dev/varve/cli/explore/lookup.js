// One get or prefix scan: its steps, and what the chosen step's filter tested.
import { ask, on } from "./api.js";
import { count, find, input, make, recall, remember, replaceKeepingFocus } from "./dom.js";
import { drawProbe } from "./probe.js";
import { openTable } from "./table.js";
import { showPath } from "./tree.js";

/** More tested bits than this are counted in a step's row, and not drawn. */
const MAX_CELLS = 8;

/** What was last asked, whatever has been typed since. @type {Question | null} */
let followed = null;
/** The place of the step that the user chose for it. */
let chosenPlace = "";
/** The question and answer that are drawn. */
let drawn = "";

export function restoreLookup() {
  followed = recall("lookup");
  if (followed) showQuestion(followed);
  else forgetLookup();
}

/** Empties the panel, and the box of its key. */
export function forgetLookup() {
  input("#read-key").value = "";
  stopFollowing("faint", "Get a key to follow its path, from the newest data to the oldest.");
}

/** @type {(className: string, text: string) => void} */
function stopFollowing(className, text) {
  followed = null;
  remember("lookup", null);
  find("#answer").className = className;
  find("#answer").textContent = text;
  find("#path").replaceChildren();
  find("#probe").hidden = true;
  showPath(null);
}

/** @param {Question} question */
function showQuestion(question) {
  input("#read-key").value = question.key;
  input("#use-filters").checked = question.filters;
  input("#at-snapshot").checked = question.snapshot;
}

/**
 * Follows a question that was not typed into this panel.
 * @param {Question} question
 */
export function follow(question) {
  showQuestion(question);
  return askAnew(question);
}

/** @param {Question} question */
function askAnew(question) {
  followed = question;
  chosenPlace = drawn = "";
  return refreshLookup();
}

/** Asks again, since the store has changed. If that fails, no old answer is left standing. */
export async function refreshLookup() {
  if (!followed) return;
  const question = (followed = {
    ...followed,
    snapshot: followed.snapshot && !find("#at-snapshot-label").hidden,
  });
  remember("lookup", question);
  try {
    const lookup = await ask(question.action, question);
    if (drawn === JSON.stringify([question, lookup])) showPath(lookup);
    else draw(question, lookup);
    drawn = JSON.stringify([question, lookup]);
  } catch (error) {
    stopFollowing("error", `No answer: ${/** @type {Error} */ (error).message}`);
  }
}

/** @type {(question: Question, lookup: Lookup) => void} */
function draw(question, lookup) {
  const outcome =
    question.action === "scan"
      ? `starts ${count(lookup.entries ?? 0, "key")}`
      : lookup.value === null
        ? "is absent"
        : `= ${lookup.value}`;
  const blob = lookup.steps.find((step) => step.blobFile)?.blobFile;
  find("#answer").className = "";
  find("#answer").textContent =
    `${lookup.key} ${outcome}${question.snapshot ? " at the snapshot" : ""}, ${count(lookup.blocksRead, "block")} read${blob ? `, and the value from ${blob}` : ""}`;

  /** @param {number} chosen */
  const choose = (chosen) => {
    const path = find("#path");
    path
      .querySelectorAll(".stop")
      .forEach((line, index) => (line.ariaCurrent = String(index === chosen)));
    drawProbe(question, lookup.steps[chosen]);
    keepChosenInView();
  };
  replaceKeepingFocus(
    find("#path"),
    lookup.steps.map((step, index) =>
      row(question, step, () => {
        chosenPlace = step.place;
        choose(index);
      }),
    ),
  );
  showPath(lookup);
  const candidates = [
    lookup.steps.findIndex((step) => step.place === chosenPlace),
    lookup.steps.findIndex((step) => step.level !== undefined && step.verdict === "FALSE_POSITIVE"),
    lookup.steps.findLastIndex((step) => step.probe ?? step.ribbon),
    lookup.steps.length - 1,
  ];
  const chosen = candidates.find((index) => index >= 0);
  if (chosen === undefined) find("#probe").hidden = true;
  else choose(chosen);
}

function keepChosenInView() {
  const path = find("#path");
  const item = path.querySelector('[aria-current="true"]')?.parentElement;
  if (item) path.scrollTop = item.offsetTop - (path.clientHeight - item.clientHeight) / 2;
}

/** @type {(question: Question, step: Stop, onChoose: () => void) => HTMLElement} */
function row(question, step, onChoose) {
  const tested = (step.probe?.positions ?? []).map((bit) => step.probe?.bits[bit] === "1");
  const cells =
    tested.length > MAX_CELLS
      ? [`${tested.filter(Boolean).length} of ${tested.length} are 1`]
      : tested.map((set) => (set ? make("i", "set probed", "1") : make("i", "clear probed", "0")));
  const line = make(
    "button",
    "stop",
    make(
      "span",
      "place",
      step.level === undefined ? step.place : `L${step.level} ${step.place.replace(/^0+/, "")}`,
    ),
    make(
      "span",
      "tested",
      ...(step.ribbon ? ["Ribbon"] : step.filter === "range" ? ["range filter"] : cells),
    ),
    make(
      "span",
      "verdict",
      step.description + (step.rangeTombstone ? "; has a range tombstone" : ""),
    ),
  );
  line.dataset.verdict = step.verdict;
  line.addEventListener("click", onChoose);
  const block = make("button", "block", "Block");
  block.title = `Open the block of ${step.place} that was read${question.action === "scan" ? " first" : ""}`;
  block.addEventListener("click", () => openTable(step.place, question));
  return make("li", "", line, step.blocksRead > 0 ? block : make("span", "block"));
}

/** @type {(action: "get" | "scan", typed: Typed) => Question} */
const questionOf = (action, typed) => ({
  action,
  keyspace: typed.keyspace,
  key: typed["read-key"],
  filters: Boolean(typed["use-filters"]),
  snapshot: Boolean(typed["at-snapshot"]),
});

new ResizeObserver(keepChosenInView).observe(find("#path"));
on("#read", "submit", (typed) => askAnew(questionOf("get", typed)));
on("#scan", "click", (typed) => askAnew(questionOf("scan", typed)));
for (const option of ["#use-filters", "#at-snapshot", "#keyspace"]) {
  on(
    option,
    "change",
    async (typed) =>
      followed && askAnew({ ...questionOf(followed.action, typed), key: followed.key }),
  );
}
on("#false-positive", "click", async ({ keyspace }) => {
  const { key } = await ask("false-positive", { keyspace });
  await follow({ action: "get", keyspace, key, filters: true, snapshot: false });
});
