// Talks to the server. The user's actions run one after another, so answers never cross.

import { find, input } from "./dom.js";

/**
 * @template {keyof Answers} A
 * @param {A} action
 * @param {object} [request]
 * @returns {Promise<Answers[A]>}
 */
export async function ask(action, request = {}) {
  const response = await fetch(`api/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ keyspace: input("#keyspace").value, ...request }),
  }).catch(() => {
    throw new Error("the explorer has stopped; start it again in the terminal");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @type {(text: string, isError?: boolean) => void} */
export function announce(text, isError = false) {
  find("#status").textContent = text;
  find("#status").className = isError ? "error" : "";
}

let queue = Promise.resolve();
let waiting = 0;

/** @param {() => Promise<unknown>} work */
export function enqueue(work) {
  waiting++;
  document.body.ariaBusy = "true";
  queue = queue.then(async () => {
    try {
      await work();
    } catch (error) {
      announce(/** @type {Error} */ (error).message, true);
    }
    document.body.ariaBusy = String(--waiting > 0);
  });
  return queue;
}

/** @type {(selector: string, type: string, work: () => Promise<unknown>) => void} */
export function on(selector, type, work) {
  find(selector).addEventListener(type, (event) => {
    if (type === "submit") event.preventDefault();
    announce("");
    enqueue(work);
  });
}
