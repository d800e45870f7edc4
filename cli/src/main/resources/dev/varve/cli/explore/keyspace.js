// What takes the space, and the types that a keyspace's keys and values are shown as.

import { ask, on } from "./api.js";
import { find, input, share } from "./dom.js";

/** The keyspace and types that the boxes were last filled with. */
let filled = "";

/**
 * Returns whether the keyspace or its types have changed.
 * @param {State} state
 */
export function drawKeyspace(state) {
  find("#space").replaceChildren(
    ...state.space
      .filter(({ bytes }) => bytes > 0)
      .map(({ keyspace, name, bytes }) =>
        share(name ?? (keyspace || "the store's own"), bytes, name ? "" : "data"),
      ),
  );
  const keyspace = input("#keyspace").value;
  const types = state.types.find((each) => each.keyspace === keyspace);
  // Filling them again would undo what someone is typing.
  if (filled === JSON.stringify([keyspace, types])) return false;
  filled = JSON.stringify([keyspace, types]);
  input("#key-type").value = types?.key ?? "";
  input("#value-type").value = types?.value ?? "";
  return true;
}

/** @param {(state: State) => Promise<void>} draw */
export function wireTypes(draw) {
  on("#types-form", "submit", async (typed) =>
    draw(
      await ask("types", {
        keyspace: typed.keyspace,
        keyType: typed["key-type"],
        valueType: typed["value-type"],
      }),
    ),
  );
}
