// The live keys a page at a time, and one whole value.
import { ask, on, readBoxes } from "./api.js";
import { count, drawPager, find, input, make, replaceKeepingFocus, size } from "./dom.js";

let bounds = { prefix: "", from: "", until: "" };
/** The first key of each page up to the one that is shown. */
let starts = [""];
/** @type {string | null} */
let next = null;
/** @type {string | null} */
let chosen = null;
let view = { form: "text", page: 0 };

/** What the list was last drawn from. */
let listed = "";

/** Keys that were typed for one keyspace, or under one type, mean nothing under another. */
export function restartKeys() {
  [starts, chosen] = [[""], null];
}

export async function refreshKeys() {
  if (find("#keys").hidden) return;
  const page = await ask("browse", {
    keyspace: input("#keyspace").value,
    ...bounds,
    start: starts.at(-1),
  }).catch((error) => /** @type {Error} */ (error));
  const entries = page instanceof Error ? [] : page.entries;
  next = page instanceof Error ? null : page.next;
  find("#browse-note").textContent =
    page instanceof Error
      ? `No list: ${page.message}`
      : `Page ${starts.length}: ${count(entries.length, "live key")}${next === null ? ", and no more" : ""}`;
  find("#browse-back").ariaDisabled = String(starts.length === 1);
  find("#browse-next").ariaDisabled = String(next === null);
  const place = JSON.stringify([input("#keyspace").value, bounds, starts]);
  if (find("#entries").dataset.place !== place) find("#entries").scrollTop = 0;
  find("#entries").dataset.place = place;
  if (listed !== JSON.stringify([entries, chosen])) drawEntries(entries);
  await drawValue();
}

/** @param {Answers["browse"]["entries"]} entries */
function drawEntries(entries) {
  listed = JSON.stringify([entries, chosen]);
  replaceKeepingFocus(
    find("#entries"),
    entries.map(({ key, preview, expires }) => {
      const button = make(
        "button",
        "",
        make("b", "", key),
        make("span", "faint", preview + (expires ? ` until ${expires}` : "")),
      );
      button.dataset.key = key;
      button.ariaCurrent = String(key === chosen);
      return make("li", "", button);
    }),
  );
}

async function drawValue() {
  find("#value-form").hidden = chosen === null;
  find("#value-key").textContent = chosen ?? "Choose a key to see its value";
  const value =
    chosen === null
      ? null
      : await ask("value", { keyspace: input("#keyspace").value, key: chosen, ...view }).catch(
          (error) => /** @type {Error} */ (error),
        );
  const found = value instanceof Error ? null : value;
  find("#value-note").textContent =
    value instanceof Error ? value.message : found ? (found.problem ?? size(found.bytes)) : "";
  // A redraw with the same text would end a selection.
  if (find("#value-text").textContent !== (found?.text ?? ""))
    find("#value-text").textContent = found?.text ?? "";
  drawPager("#value-pager", found?.page ?? 0, found?.pages ?? 1);
}

/** @param {(keyspace: string, key: string) => Promise<void>} followLookup */
export function wireKeys(followLookup) {
  on(
    "#value-follow",
    "click",
    async ({ keyspace }) => chosen !== null && followLookup(keyspace, chosen),
  );
}

on("#browse-form", "submit", (typed) => {
  bounds = {
    prefix: typed["browse-prefix"],
    from: typed["browse-from"],
    until: typed["browse-until"],
  };
  starts = [""];
  return refreshKeys();
});
on("#keyspace", "change", () => {
  restartKeys();
  return refreshKeys();
});
on("#browse-next", "click", async () => next !== null && starts.push(next) && refreshKeys());
on("#browse-back", "click", async () => starts.length > 1 && starts.splice(-1) && refreshKeys());
find("#entries").addEventListener("click", (event) => {
  chosen = /** @type {HTMLElement} */ (event.target).closest("button")?.dataset.key ?? chosen;
  view = { form: readBoxes()["value-form-choice"], page: 0 };
});
on("#entries", "click", refreshKeys);
for (const type of ["change", "submit"]) {
  on("#value-form", type, (typed) => {
    view = { form: typed["value-form-choice"], page: Number(typed["value-page"]) - 1 };
    return drawValue();
  });
}
