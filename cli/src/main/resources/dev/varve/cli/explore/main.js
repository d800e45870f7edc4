// Wires the controls that change the store, draws each state that comes back, and keeps up with changes from elsewhere.
import { announce, ask, busyMillis, enqueue, on, readBoxes } from "./api.js";
import { drawToy } from "./bloom.js";
import { compare, noteTree } from "./compare.js";
import { drawCourse, wireCourse } from "./course.js";
import { find, input, number, pause, recall, remember } from "./dom.js";
import { refreshKeys, restartKeys, wireKeys } from "./keys.js";
import { drawKeyspace, wireTypes } from "./keyspace.js";
import { follow, refreshLookup, restoreLookup } from "./lookup.js";
import { drawRecent, showReplay } from "./recent.js";
import { drawSummary } from "./summary.js";
import { noteStoreChanged } from "./table.js";
import { drawTree } from "./tree.js";

const PLAY_MILLIS = 650;
const PLAY_KEYS = 50;
const PULSE_MILLIS = 400;
const VIEWS = ["store", "keys", "bloom"];

/** @type {State | null} */
let shown = null;
let hasStep = false;
/** The fills that are played a few keys at a time. @type {{left: number, total: number, mode: string, keyspace: string}[]} */
let fills = [];

/** @param {State} state */
async function draw(state) {
  const changed = state.changes !== shown?.changes;
  const retyped = JSON.stringify(state.types) !== JSON.stringify(shown?.types);
  if (changed) noteStoreChanged();
  if (changed && shown && !state.scratch && !input("#follow").checked)
    announce(
      "The store was let go while this page slept, or another tab follows it. This is how it is now.",
    );
  drawControls(state);
  shown = state;
  noteTree(state, input("#keyspace").value);
  if (drawKeyspace(state)) restartKeys();
  // A quiet store is drawn again only because keys expire, and that moves no entry and no table.
  if (changed || retyped || state.scratch) {
    drawRecent(state);
    drawTree(state);
  }
  drawSummary(state);
  await drawCourse(state.course);
  await refreshLookup();
  await refreshKeys();
}

/** @param {State} state */
function drawControls(state) {
  const { scratch } = state;
  hasStep = Boolean(scratch?.nextStep);
  find("#step").textContent = hasStep ? `Step: ${scratch?.nextStep}` : "Step: nothing to do";
  find("#step").ariaDisabled = String(!hasStep);
  const snapshot = scratch?.snapshot ?? null;
  find("#snapshot").textContent =
    snapshot === null ? "Take a snapshot" : `Release snapshot #${snapshot}`;
  find("#at-snapshot-label").hidden = snapshot === null;
  if (snapshot === null) input("#at-snapshot").checked = false;

  if (String(state.keyspaces) !== String(shown?.keyspaces)) {
    const chosen = shown ? input("#keyspace").value : recall("keyspace");
    find("#keyspaces").hidden = state.keyspaces.length === 0;
    find("#keyspace").replaceChildren(
      new Option("the store's own", ""),
      ...state.keyspaces.map((name) => new Option(name, name)),
    );
    input("#keyspace").value =
      chosen === "" || state.keyspaces.includes(chosen) ? chosen : state.firstKeyspace;
    if (shown && input("#keyspace").value !== chosen) {
      const now = state.firstKeyspace ? `"${state.firstKeyspace}"` : "the store's own keys";
      announce(`The keyspace "${chosen}" has been dropped. The page now shows ${now}.`, true);
    }
  }
  const before = shown?.scratch;
  if (
    scratch &&
    (scratch.bitsPerKey !== before?.bitsPerKey ||
      scratch.ribbon !== before.ribbon ||
      scratch.prefixes !== before.prefixes ||
      scratch.ranges !== before.ranges)
  ) {
    input("#bits-per-key").value = String(scratch.bitsPerKey);
    input("#ribbon").checked = scratch.ribbon;
    input("#prefixes").checked = scratch.prefixes;
    input("#ranges").checked = scratch.ranges;
  }
}

/** Does one thing at a time for as long as Play is on. */
async function play() {
  for (;;) {
    await pause(hasStep || fills.length === 0 ? PLAY_MILLIS : PLAY_MILLIS / 3);
    if (input("#play").checked && (hasStep || fills.length > 0)) await enqueue(advance);
  }
}

async function advance() {
  if (!input("#play").checked) return; // It was stopped while this waited for its turn.
  const fill = hasStep ? undefined : fills.shift();
  hasStep = false; // If the request fails, neither it nor the rest of its fill is sent again.
  if (!fill) return draw(await ask("step"));
  const count = Math.min(PLAY_KEYS, fill.left);
  const state = await ask("fill", { ...fill, count });
  if (fill.left > count) fills.unshift({ ...fill, left: fill.left - count });
  await draw(state);
}

/** Shows how far long work has got, and catches up with another tab or the store's writer. */
async function pulse() {
  for (let lost = false; ; await pause(PULSE_MILLIS)) {
    try {
      const now = await ask("pulse", { follow: input("#follow").checked });
      const behind = lost || now.revision !== shown?.revision;
      if (lost) announce("");
      lost = false;
      document.body.classList.toggle("old", now.old);
      drawProgress(now.filled, now.toFill);
      if (behind && busyMillis() === 0) await enqueue(async () => draw(await ask("state")));
    } catch (error) {
      lost = true;
      announce(/** @type {Error} */ (error).message, true);
    }
  }
}

/** @type {(filled: number, toFill: number) => void} */
function drawProgress(filled, toFill) {
  const [done, total] = fills.length
    ? [fills[0].total - fills[0].left, fills[0].total]
    : [filled, toFill];
  const paused = fills.length > 0 && !input("#play").checked;
  find("#work").hidden = fills.length === 0 && busyMillis() < PULSE_MILLIS;
  if (total > 0) find("#work progress").setAttribute("value", String(done / total));
  else find("#work progress").removeAttribute("value");
  find("#work span").textContent =
    total > 0
      ? `${number(done)} of ${number(total)} keys${paused ? "; tick Play to go on" : ""}`
      : `working, ${Math.round(busyMillis() / 1000)} s`;
}

// The bar goes as soon as the work ends. If it went later, it would move buttons under the pointer.
new MutationObserver(() => {
  if (busyMillis() === 0 && fills.length === 0) find("#work").hidden = true;
}).observe(document.body, { attributeFilter: ["aria-busy"] });

/** @param {string} view */
async function show(view) {
  remember("view", view);
  for (const each of VIEWS) {
    find(`#${each}`).hidden = each !== view;
    find(`#show-${each}`).ariaPressed = String(each === view);
  }
  await (view === "bloom" ? drawToy(readBoxes()) : refreshKeys());
}

/** @param {boolean} open */
function showCourse(open) {
  remember("course", open);
  find("#course").hidden = !open;
  find("#show-course").ariaPressed = String(open);
}

async function start() {
  const state = await ask("state");
  document
    .querySelectorAll(".scratch")
    .forEach((part) => part.toggleAttribute("hidden", !state.scratch));
  find("#following").hidden = Boolean(state.scratch);
  find("#where").textContent = state.scratch ? "scratch store" : `read-only: ${state.directory}`;
  find("#where").title = state.directory ?? "";
  showCourse(Boolean(state.scratch && recall("course")));
  restoreLookup();
  play();
  pulse();
  await draw(state);
  await show(recall("view") ?? "store");
}

/** @type {(action: "put" | "put-large" | "delete" | "delete-prefix") => (typed: Typed) => Promise<unknown>} */
const write = (action) => async (typed) => {
  if (!typed["write-key"]) throw new Error("type a key first");
  await draw(
    await ask(action, {
      keyspace: typed.keyspace,
      key: typed["write-key"],
      value: typed["write-value"],
    }),
  );
};

on("#write", "submit", write("put"));
find("#write").addEventListener("submit", () => input("#write-key").select());
on("#put-large", "click", write("put-large"));
on("#delete", "click", write("delete"));
on("#delete-prefix", "click", write("delete-prefix"));
on("#fill-form", "submit", async (typed) => {
  const [count, mode, keyspace] = [Number(typed["fill-count"]), typed["fill-mode"], typed.keyspace];
  if (typed.play) fills.push({ left: count, total: count, mode, keyspace });
  else await draw(await ask("fill", { count, mode, keyspace }));
});
on("#step", "click", async () => draw(await ask("step")));
on("#flush", "click", async () => draw(await ask("flush")));
on("#compact", "click", async () => draw(await ask("compact")));
find("#snapshot").addEventListener("click", () => {
  const action = shown?.scratch?.snapshot === null ? "snapshot" : "release";
  announce("");
  enqueue(async () => draw(await ask(action)));
});
on("#refilter-form", "submit", async (typed) => {
  // Rebuilding flushes, so that comes first: the old filters and the new are then measured on one tree.
  const measure = async () =>
    shown?.runs.some((run) => run.tables.some((table) => table.keys > 0)) &&
    compare(typed.keyspace).catch((error) => announce(error.message, true));
  await draw(await ask("flush"));
  await measure();
  await draw(
    await ask("refilter", {
      bitsPerKey: Number(typed["bits-per-key"]),
      ribbon: Boolean(typed.ribbon),
      prefixes: Boolean(typed.prefixes),
      ranges: Boolean(typed.ranges),
    }),
  );
  await measure();
});
on("#crash", "click", async (typed) => {
  fills = [];
  const hadSnapshot = shown?.scratch?.snapshot !== null;
  const state = await ask("crash", { torn: Boolean(typed.torn) });
  const crash = state.history.findLast((event) => event.text.startsWith("crashed"));
  if (state.replay) await showReplay(state.replay, crash?.text ?? "", hadSnapshot);
  await draw(state);
});
on("#keyspace", "change", async (typed) => {
  remember("keyspace", typed.keyspace);
  if (shown) noteTree(shown, typed.keyspace);
  if (shown) drawKeyspace(shown);
});
VIEWS.forEach((view) => on(`#show-${view}`, "click", () => show(view)));
on("#show-course", "click", async () => showCourse(Boolean(find("#course").hidden)));
wireCourse(async (state) => {
  // A lesson takes its own steps, and Play would take them first.
  input("#play").checked = false;
  fills = [];
  await draw(state);
});
wireTypes(draw);
wireKeys(async (keyspace, key) => {
  await show("store");
  await follow({ action: "get", keyspace, key, filters: true, snapshot: false });
});
enqueue(start);
