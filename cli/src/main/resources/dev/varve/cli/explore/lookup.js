// One get: its steps, and the bits that the chosen step's filter tested.

import { ask, on } from "./api.js";
import { count, drawBits, find, input, make, percent } from "./dom.js";
import { showPath } from "./tree.js";

let isShown = false;

/** Looks the key up again if one is shown, since the store has changed. */
export async function refreshLookup() {
  if (isShown) await get();
}

async function get() {
  isShown = false;
  const lookup = await ask("get", {
    key: input("#read-key").value,
    filters: input("#use-filters").checked,
  });
  isShown = true;
  find("#answer").className = "";
  find("#answer").textContent =
    `${lookup.key} ${lookup.value === null ? "is absent" : `= ${lookup.value}`}, ${count(lookup.blocksRead, "block")} read`;
  find("#path").replaceChildren(
    ...lookup.steps.map((step, index) => row(step, () => choose(lookup, index))),
  );
  showPath(lookup);
  const fooled = lookup.steps.findIndex((step) => step.probe && step.verdict === "FALSE_POSITIVE");
  choose(lookup, fooled >= 0 ? fooled : lookup.steps.findLastIndex((step) => step.probe));
}

/** @type {(step: Stop, onChoose: () => void) => HTMLElement} */
function row(step, onChoose) {
  const { probe } = step;
  const tested = (probe?.positions ?? []).map((bit) =>
    probe?.bits[bit] === "1" ? make("i", "set probed", "1") : make("i", "clear probed", "0"),
  );
  const line = make(
    probe ? "button" : "div",
    "stop",
    make(
      "span",
      "place",
      step.level === undefined ? step.place : `L${step.level} ${step.place.replace(/^0+/, "")}`,
    ),
    make("span", "tested", ...(step.filter === "ribbon" ? ["Ribbon filter"] : tested)),
    make("span", "verdict", step.description),
  );
  line.dataset.verdict = step.verdict;
  if (probe) line.addEventListener("click", onChoose);
  return make("li", "", line);
}

/** @type {(lookup: Lookup, chosen: number) => void} */
function choose(lookup, chosen) {
  const path = find("#path");
  path
    .querySelectorAll(".stop")
    .forEach((line, index) => (line.ariaCurrent = String(index === chosen)));
  const step = lookup.steps[chosen];
  find("#probe").hidden = !step;
  if (!step?.probe) return;
  const { bits, positions, line } = step.probe;
  drawBits(find("#probe .bits"), bits, positions);
  const clear = positions.filter((bit) => bits[bit] === "0").length;
  const outcome =
    clear > 0
      ? `${clear} of the key's ${positions.length} bits ${clear === 1 ? "is" : "are"} 0, so it cannot be here.`
      : `All ${positions.length} of the key's bits are 1${step.verdict === "FALSE_POSITIVE" ? ", but other keys set them" : ", so a block is read"}.`;
  find("#probe figcaption").replaceChildren(
    make("b", "", outcome),
    `Line ${line} of the filter of ${step.place}: ${step.bitsPerKey?.toFixed(1)} bits per key, predicted rate ${percent(step.predictedRate ?? 1)}.`,
  );
  const item = /** @type {HTMLElement} */ (path.children[chosen]);
  path.scrollTop = item.offsetTop - (path.clientHeight - item.clientHeight) / 2;
}

on("#read", "submit", get);
on("#use-filters", "change", refreshLookup);
on("#keyspace", "change", refreshLookup);
on("#false-positive", "click", async () => {
  input("#read-key").value = (await ask("false-positive")).key;
  input("#use-filters").checked = true;
  await get();
});
