// The plain Bloom filter. The page keeps the words, and the library's filter is built from them anew.

import { ask, enqueue, on, readBoxes } from "./api.js";
import { count, drawBits, find, input, make, percent } from "./dom.js";

const VERDICTS = {
  NO: "Not all are 1, so it was never added.",
  PRESENT: "All are 1, and it was added.",
  FALSE_POSITIVE: "All are 1, yet it was never added: a false positive.",
};

/** @type {string[]} */
let words = [];
let asked = "";

/**
 * The words and the question change only once the server has taken them.
 * @param {Typed} typed
 * @param {{words?: string[], ask?: string, more?: number}} [change]
 */
export async function drawToy(typed, change = {}) {
  const [bits, hashes] = [Number(typed["toy-bits"]), Number(typed["toy-hashes"])];
  const request = { bits, hashes, words, ask: asked, ...change };
  const toy = await ask("bloom", request);
  const [query, ...strangers] = toy.asked;
  words = [...new Set([...request.words, ...toy.added])];
  asked = query.word;

  find("#toy-grid").style.setProperty(
    "--columns",
    String(bits > 1024 ? 128 : bits > 512 ? 64 : 32),
  );
  find("#toy-grid").classList.toggle("fine", bits > 512);
  drawBits(find("#toy-grid"), toy.bits, asked ? query.positions : []);
  const coincide =
    new Set(query.positions).size < query.positions.length ? " Some are the same bit." : "";
  find("#toy-answer").dataset.answer = asked ? query.answer : "";
  find("#toy-answer").textContent = asked
    ? `"${asked}" has the bits ${query.positions.join(", ")}.${coincide} ${VERDICTS[query.answer]}`
    : "Add a word: each hash sets one bit.";
  find("#toy-count").textContent =
    `${count(toy.words, "word")}; ${toy.bits.replaceAll("0", "").length} of ${bits} bits are 1`;
  find("#toy-rate").textContent =
    `false positives: ${percent(toy.measuredRate)} measured, ${percent(toy.predictedRate)} predicted`;
  drawWords(
    "#toy-words",
    words.map((word) => ({ word, answer: "PRESENT" })),
  );
  drawWords("#toy-strangers", strangers);
}

/**
 * Reuses the buttons, so that the one with the focus keeps it.
 * @type {(selector: string, items: {word: string, answer: string}[]) => void}
 */
function drawWords(selector, items) {
  const box = find(selector);
  [...box.children].slice(items.length).forEach((button) => button.remove());
  items.forEach(({ word, answer }, index) => {
    const button = /** @type {HTMLElement} */ (
      box.children[index] ?? box.appendChild(make("button", ""))
    );
    button.textContent = word;
    button.dataset.answer = answer;
    button.ariaCurrent = String(word === asked);
    button.onclick = () => enqueue(() => drawToy(readBoxes(), { ask: word }));
  });
}

on("#toy-form", "submit", (typed) => {
  const word = typed["toy-word"].trim();
  return drawToy(typed, word ? { words: [...words, word], ask: word } : {});
});
find("#toy-form").addEventListener("submit", () => input("#toy-word").select());
on("#toy-ask", "click", (typed) => drawToy(typed, { ask: typed["toy-word"].trim() }));
on("#toy-more", "click", (typed) => drawToy(typed, { more: 5 }));
on("#toy-many", "click", (typed) => drawToy(typed, { more: 100 }));
on("#toy-clear", "click", (typed) => drawToy(typed, { words: [], ask: "" }));
on("#toy-bits", "change", drawToy);
on("#toy-hashes", "change", drawToy);
