// Wires the controls that change the store, and draws each state that comes back.

import { ask, enqueue, on } from "./api.js";
import { drawToy } from "./bloom.js";
import { compare, forgetComparison } from "./compare.js";
import { find, input, pause } from "./dom.js";
import { refreshLookup } from "./lookup.js";
import { drawRecent, showReplay } from "./recent.js";
import { drawSummary } from "./summary.js";
import { drawTree } from "./tree.js";

const PLAY_MILLIS = 650;
const PLAY_KEYS = 50;

let hasStep = false;
/** Keys that a fill has yet to put while the store plays. */
let unfilled = 0;
let tableNames = "";

/** @param {State} state */
async function draw(state) {
  hasStep = Boolean(state.scratch?.nextStep);
  find("#step").textContent = hasStep ? `Step: ${state.scratch?.nextStep}` : "Step: nothing to do";
  find("#step").ariaDisabled = String(!hasStep);
  const names = state.runs.flatMap((run) => run.tables.map((table) => table.name)).join();
  if (names !== tableNames) forgetComparison();
  tableNames = names;
  drawRecent(state);
  drawTree(state);
  drawSummary(state);
  await refreshLookup();
}

/** Does one thing at a time for as long as Play is on. */
async function play() {
  for (;;) {
    await pause(hasStep || unfilled === 0 ? PLAY_MILLIS : PLAY_MILLIS / 3);
    if (input("#play").checked && (hasStep || unfilled > 0)) await enqueue(advance);
  }
}

async function advance() {
  const count = hasStep ? 0 : Math.min(PLAY_KEYS, unfilled);
  unfilled -= count;
  hasStep = false; // If the request fails, it is not sent again.
  await draw(await (count > 0 ? ask("fill", { count }) : ask("step")));
}

async function start() {
  const state = await ask("state");
  document
    .querySelectorAll(".scratch")
    .forEach((part) => part.toggleAttribute("hidden", !state.scratch));
  find("#where").textContent = state.scratch ? "scratch store" : `${state.directory}, read-only`;
  find("#keyspaces").hidden = state.keyspaces.length === 0;
  find("#keyspace").append(
    new Option("the store's own", ""),
    ...state.keyspaces.map((name) => new Option(name, name)),
  );
  input("#bits-per-key").value = String(state.scratch?.bitsPerKey ?? "");
  await draw(state);
  play();
}

on("#write", "submit", async () => {
  await draw(
    await ask("put", { key: input("#write-key").value, value: input("#write-value").value }),
  );
  input("#write-key").select();
});
on(
  "#delete",
  "click",
  async () =>
    input("#write-key").reportValidity() &&
    draw(await ask("delete", { key: input("#write-key").value })),
);
on("#fill-form", "submit", async () => {
  const count = input("#fill-count").valueAsNumber;
  if (input("#play").checked) unfilled += count;
  else await draw(await ask("fill", { count }));
});
on("#step", "click", async () => draw(await ask("step")));
on("#flush", "click", async () => draw(await ask("flush")));
on("#compact", "click", async () => draw(await ask("compact")));
on("#refilter-form", "submit", async () => {
  await draw(await ask("refilter", { bitsPerKey: input("#bits-per-key").valueAsNumber }));
  await compare();
});
on("#crash", "click", async () => {
  unfilled = 0;
  const state = await ask("crash", { torn: input("#torn").checked });
  if (state.replay) await showReplay(state.replay);
  await draw(state);
});

for (const view of ["store", "bloom"]) {
  on(`#show-${view}`, "click", async () => {
    for (const each of ["store", "bloom"]) {
      find(`#${each}`).hidden = each !== view;
      find(`#show-${each}`).ariaPressed = String(each === view);
    }
    if (view === "bloom") await drawToy();
  });
}

enqueue(start);
