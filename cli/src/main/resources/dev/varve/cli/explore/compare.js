// What the same absent keys cost with no filters, and under each size of filter that was tried.

import { ask, on } from "./api.js";
import { find, make, number } from "./dom.js";

const MAX_BARS = 3;

/** @type {Map<string, number>} */
const tried = new Map();

/** The figures are of one tree. */
export function forgetComparison() {
  tried.clear();
  find("#bars").replaceChildren();
}

export async function compare() {
  const result = await ask("compare");
  if (result.bitsPerKey > 0) {
    tried.set(`${result.bitsPerKey.toFixed(1)} bits per key`, result.blocksWithFilters);
  }
  /** @type {[string, number][]} */
  const rows = [["no filters", result.blocksWithout], ...[...tried].slice(-MAX_BARS)];
  find("#comparison h2").textContent = `Blocks read for ${number(result.keys)} absent keys`;
  find("#bars").replaceChildren(
    ...rows.map(([name, blocks]) => {
      const bar = make("i", "");
      bar.style.width = `${(100 * blocks) / Math.max(1, result.blocksWithout)}%`;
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

on("#compare", "click", compare);
