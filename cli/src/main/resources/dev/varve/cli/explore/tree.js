// The tables along the key axis. Each keeps its element while it lives, so that it can be seen to move.

import { ask, enqueue } from "./api.js";
import { count, find, input, make, size } from "./dom.js";
import { openTable } from "./table.js";

const STRIPES = 150;
const FADE_MILLIS = 500;
const AXIS_DELAY_MILLIS = 120;
const DARKEST_LEVEL = 6;

/** @type {Map<string, HTMLElement>} */
const elements = new Map();
/** @type {Run[]} */
let runs = [];
/** The one table that the Tab key stops at. */
let current = "";

let ends = ["", ""];
let axisTimer = 0;

/** @param {State} state */
export function drawTree(state) {
  runs = state.runs;
  const tables = runs.flatMap((run) => run.tables);
  find("#strata").style.setProperty("--rows", String(Math.max(1, runs.length)));
  find("#strata").style.setProperty("--least", tables.length > STRIPES ? "3px" : "0.6rem");
  find("#run-names").replaceChildren(...runs.map((run) => make("span", "", `L${run.level}`)));
  find("#totals").textContent =
    `${count(tables.length, "table")}, ${size(tables.reduce((sum, table) => sum + table.bytes, 0))}`;
  ends = [state.firstKey, state.lastKey];
  drawAxis();
  find("#axis-name").textContent = tables.length
    ? "keys in order"
    : "A full memtable is flushed to a table here.";
  const next = new Set(state.scratch?.nextTables);
  runs.forEach((run, row) =>
    run.tables.forEach((table, column) => {
      const element = place(table, run.level, row);
      element.classList.toggle("next", next.has(table.name));
      // Where tables are too narrow to see, stripes still show that there are many.
      element.classList.toggle(
        "stripe",
        run.tables.length > STRIPES &&
          Math.floor(column / Math.ceil(run.tables.length / STRIPES)) % 2 === 1,
      );
    }),
  );
  retire(new Set(tables.map((table) => table.name)), state.history.at(-1)?.tables[0]);
  makeCurrent(elements.has(current) ? current : (tables[0]?.name ?? ""));
  showPath(null);
}

/** Names the keys at the two edges of what is in view. */
function drawAxis() {
  const strata = find("#strata");
  const width = find("#tree").offsetWidth;
  clearTimeout(axisTimer);
  axisTimer = 0;
  if (input("#zoom").valueAsNumber === 0 || width === 0) return nameEdges(ends, "");
  nameEdges(["", ""], "");
  const from = strata.scrollLeft / width;
  const to = (strata.scrollLeft + strata.clientWidth - find("#run-names").offsetWidth) / width;
  const timer = setTimeout(
    () =>
      enqueue(async () => {
        const keys = await ask("axis", { from, to });
        if (timer === axisTimer) nameEdges(keys, "about "); // Or the view has moved since.
      }),
    AXIS_DELAY_MILLIS,
  );
  axisTimer = timer;
}

/**
 * A long start that the two share is left out, so that what differs can be seen.
 * @type {(keys: string[], about: string) => void}
 */
function nameEdges(keys, about) {
  const shared = keys[0].split("").findIndex((letter, index) => letter !== keys[1][index]);
  ["#first-key", "#last-key"].forEach((edge, index) => {
    find(edge).textContent =
      keys[index] && about + (shared > 16 ? `…${keys[index].slice(shared - 8)}` : keys[index]);
    find(edge).title = keys[index];
  });
}

/** @type {(table: Table, level: number, row: number) => HTMLElement} */
function place(table, level, row) {
  let element = elements.get(table.name);
  if (!element) {
    element = make("button", "table", make("span", "", table.name.replace(/^0+/, "")));
    element.dataset.name = table.name;
    element.tabIndex = -1;
    element.addEventListener("click", () => {
      makeCurrent(table.name);
      openTable(table.name);
    });
    elements.set(table.name, element);
    find("#tree").append(element);
  }
  const ranges = table.rangeTombstones
    ? `, ${count(table.rangeTombstones, "range tombstone")}`
    : "";
  element.title = `L${level} ${table.name}: ${count(table.keys, "key")}${ranges}${table.blobBytes ? `, ${size(table.blobBytes)} of large values in blob files` : ""}, ${table.first} to ${table.last}`;
  element.classList.toggle("blobs", table.blobBytes > 0);
  element.classList.toggle("ranges", table.rangeTombstones > 0);
  element.ariaLabel = element.title;
  element.dataset.level = String(Math.min(level, DARKEST_LEVEL));
  element.style.left = `min(${100 * table.start}%, 100% - var(--least))`;
  element.style.width = `${100 * (table.end - table.start)}%`;
  element.style.setProperty("--at", String(row));
  return element;
}

/**
 * Lets the tables that were merged sink to the table that took their keys.
 * @type {(alive: Set<string>, heir: string | undefined) => void}
 */
function retire(alive, heir) {
  const row = elements.get(heir ?? "")?.style.getPropertyValue("--at");
  for (const [name, element] of elements) {
    if (alive.has(name)) continue;
    elements.delete(name);
    element.inert = true;
    element.classList.add("gone");
    if (row) element.style.setProperty("--at", row);
    setTimeout(() => element.remove(), FADE_MILLIS);
  }
}

/** @param {Lookup | null} lookup */
export function showPath(lookup) {
  const verdicts = new Map(lookup?.steps.map((step) => [step.place, step.verdict]));
  elements.forEach((element, name) => (element.dataset.verdict = verdicts.get(name) ?? ""));
  find("#needle").hidden = !lookup;
  find("#needle").style.left = `${100 * (lookup?.position ?? 0)}%`;
}

/** @param {string} name */
function makeCurrent(name) {
  elements.get(current)?.setAttribute("tabindex", "-1");
  elements.get(name)?.setAttribute("tabindex", "0");
  current = name;
}

/**
 * The table that a key leads to from the current one.
 * @param {string} key
 */
function neighbour(key) {
  const row = runs.findIndex((run) => run.tables.some((table) => table.name === current));
  const { tables } = runs[row];
  const at = tables.findIndex((table) => table.name === current);
  const middle = (tables[at].start + tables[at].end) / 2;
  /** @param {Run | undefined} run */
  const nearest = (run) => run?.tables.find((table) => table.end >= middle) ?? run?.tables.at(-1);
  return {
    ArrowLeft: tables[at - 1],
    ArrowRight: tables[at + 1],
    Home: tables[0],
    End: tables.at(-1),
    ArrowUp: nearest(runs[row - 1]),
    ArrowDown: nearest(runs[row + 1]),
  }[key];
}

find("#tree").addEventListener("keydown", (event) => {
  const table = neighbour(event.key);
  if (table) {
    event.preventDefault();
    makeCurrent(table.name);
    elements.get(table.name)?.focus();
  }
});

find("#zoom").addEventListener("input", () => {
  const strata = find("#strata");
  const needle = find("#needle");
  const middle =
    (needle.hidden ? strata.scrollLeft + strata.clientWidth / 2 : needle.offsetLeft) /
    strata.scrollWidth;
  strata.style.setProperty("--zoom", String(2 ** input("#zoom").valueAsNumber));
  strata.scrollLeft = middle * strata.scrollWidth - strata.clientWidth / 2;
  drawAxis();
});
find("#strata").addEventListener("scroll", drawAxis);
new ResizeObserver(drawAxis).observe(find("#strata"));
