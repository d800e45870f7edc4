// Talks to the server. The user's actions run one after another, so answers never cross.

import { find } from "./dom.js";

// A button that is redrawn between the press and the release gets no click, so answers wait for the release.
let released = Promise.resolve();
let release = () => {};
addEventListener("pointerdown", ({ target }) => {
  release();
  if (target instanceof Element && target.closest("button"))
    released = new Promise((resolve) => (release = () => void setTimeout(resolve)));
});
for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"])
  addEventListener(type, () => release());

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
    body: JSON.stringify(request),
  }).catch(() => {
    throw new Error("the explorer has stopped; start it again in the terminal");
  });
  if (!response.ok) throw new Error(await response.text());
  const answer = await response.json();
  await released;
  return answer;
}

/** @type {(text: string, isError?: boolean) => void} */
export function announce(text, isError = false) {
  const isNews = text !== "" && text !== find("#status").textContent;
  find("#status").textContent = text;
  // Beside a lesson the store is taller than the window, and the header may have scrolled away.
  if (isNews) find("#status").scrollIntoView({ block: "nearest" });
  find("#status").className = isError ? "error" : "";
}

let queue = Promise.resolve();
let waiting = 0;
let busySince = 0;

/** For how long the page has been waiting for its actions. */
export const busyMillis = () => (waiting > 0 ? performance.now() - busySince : 0);

/** @returns {Typed} */
export function readBoxes() {
  const boxes = /** @type {NodeListOf<HTMLInputElement>} */ (
    document.querySelectorAll("input[id], select[id]")
  );
  return Object.fromEntries(
    [...boxes].map((box) => [box.id, box.type === "checkbox" && !box.checked ? "" : box.value]),
  );
}

/** @param {() => Promise<unknown>} work */
export function enqueue(work) {
  if (waiting++ === 0) busySince = performance.now();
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

/**
 * The work may run much later, so it is given what the boxes held at the event.
 * @type {(selector: string, type: string, work: (typed: Typed) => Promise<unknown>) => void}
 */
export function on(selector, type, work) {
  find(selector).addEventListener(type, (event) => {
    if (type === "submit") event.preventDefault();
    announce("");
    const typed = readBoxes();
    enqueue(() => work(typed));
  });
}
