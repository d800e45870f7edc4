// What the same absent keys cost with no filters, and under each filter that was tried.
import { ask, on } from "./api.js";
import { find, make, number } from "./dom.js";

const MAX_BARS = 4;

/** By the name of each bar: its blocks, and a note if it needs one. @type {Map<string, [number, string]>} */
const tried = new Map();
let subject = "";
/** @type {Scratch | null} */
let scratch = null;

/**
 * The figures are of one keyspace in one tree. Rebuilding the filters keeps the tables' names, and so the figures.
 * @type {(state: State, keyspace: string) => void}
 */
export function noteTree(state, keyspace) {
  const now = JSON.stringify([
    keyspace,
    state.runs.map((run) => run.tables.map((table) => [table.name, table.keys])),
  ]);
  if (now !== subject) {
    tried.clear();
    find("#bars").replaceChildren();
    find("#bars-note").textContent = "";
    find("#comparison h2").textContent = "Blocks read for absent keys";
  }
  subject = now;
  scratch = state.scratch;
}

/** @param {string} keyspace */
export async function compare(keyspace) {
  const result = await ask("compare", { keyspace });
  const stored = result.bitsPerKey.toFixed(1);
  const asked = scratch?.bitsPerKey ?? result.bitsPerKey;
  const differs = result.bitsPerKey > 0 && Math.abs(result.bitsPerKey / asked - 1) > 0.06;
  if (result.bitsPerKey > 0) {
    const kind = scratch?.ribbon ? "Ribbon, " : scratch && !scratch.uniform ? "shared, " : "";
    const name = `${kind}${differs ? `${asked} asked, ${stored} stored` : `${stored} bits per key`}${scratch?.prefixes ? ", prefixes" : ""}`;
    tried.delete(name);
    const unit = scratch?.ribbon ? "blocks of 64 slots" : "512-bit lines";
    const note = `A filter is a whole number of ${unit}, so a small table gets more or fewer bits per key than were asked for.`;
    tried.set(name, [result.blocksWithFilters, differs ? note : ""]);
  }
  const bars = [...tried].slice(-MAX_BARS);
  find("#bars-note").textContent = [...new Set(bars.map(([, [, note]]) => note))].join(" ").trim();
  /** @type {[string, [number, string]][]} */
  const rows = [["no filters", [result.blocksWithout, ""]], ...bars];
  find("#comparison h2").textContent = `Blocks read for ${number(result.keys)} absent keys`;
  find("#comparison h2").append(make("span", "faint", " log scale"));
  find("#bars").replaceChildren(
    ...rows.map(([name, [blocks]]) => {
      const bar = make("i", "");
      // Good filters differ by factors of ten, and on a linear scale all of them would be hairlines.
      bar.style.width = `${(100 * Math.log1p(blocks)) / Math.log1p(Math.max(1, result.blocksWithout))}%`;
      return make(
        "li",
        "",
        make("span", "", name),
        make("span", "", bar),
        make("b", "", number(blocks)),
      );
    }),
  );
}

on("#compare", "click", (typed) => compare(typed.keyspace));
