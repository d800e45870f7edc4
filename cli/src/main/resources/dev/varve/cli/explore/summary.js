// The amplification figures and the history.

import { find, make, number } from "./dom.js";

/** @param {number | null | undefined} ratio */
const times = (ratio) => (typeof ratio === "number" ? `${ratio.toFixed(2)}×` : "–");

/** @param {State} state */
export function drawSummary(state) {
  find("#read-amplification").textContent = number(state.runs.length);
  find("#write-amplification").textContent = times(state.scratch?.writeAmplification);
  find("#space-amplification").textContent = times(state.spaceAmplification);
  const events = state.history.toReversed();
  find("#history ol").replaceChildren(
    ...events.map((event) => make("li", event.type.toLowerCase(), event.text)),
  );
}
