// The plain Bloom filter. The page keeps the words, and the library's filter is built from them anew.

import { ask, enqueue, on } from "./api.js";
import { count, drawBits, find, input, make, percent } from "./dom.js";

const VERDICTS = {
  NO: "Not all are 1, so it was never added.",
  PRESENT: "All are 1, and it was added.",
  FALSE_POSITIVE: "All are 1, yet it was never added: a false positive.",
};

/** @type {Set<string>} */
const words = new Set();
/** @type {string[]} */
let suggestions = [];
let asked = "";

export async function drawToy() {
  const [bits, hashes] = [input("#toy-bits").valueAsNumber, input("#toy-hashes").valueAsNumber];
  const toy = await ask("bloom", { bits, hashes, words: [...words], ask: asked });
  const [query, ...strangers] = toy.asked;
  suggestions = toy.suggestions;
  find("#toy-bits-shown").textContent = String(bits);
  find("#toy-hashes-shown").textContent = String(hashes);
  drawBits(find("#toy-grid"), toy.bits, asked ? query.positions : []);
  find("#toy-answer").dataset.answer = asked ? query.answer : "";
  find("#toy-answer").textContent = asked
    ? `"${asked}" has the bits ${query.positions.join(", ")}. ${VERDICTS[query.answer]}`
    : "Add a word: each hash sets one bit.";
  find("#toy-count").textContent =
    `${count(toy.words, "word")}; ${toy.bits.replaceAll("0", "").length} of ${bits} bits are 1`;
  find("#toy-rate").textContent =
    `false positives: ${percent(toy.measuredRate)} measured, ${percent(toy.predictedRate)} predicted`;
  drawWords(
    "#toy-words",
    [...words].map((word) => ({ word, answer: "PRESENT" })),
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
    button.onclick = () => enqueue(() => askAbout(word));
  });
}

/** @param {string} word */
function askAbout(word) {
  asked = word;
  return drawToy();
}

/** @param {string[]} more */
function add(more) {
  more.forEach((word) => words.add(word));
  return askAbout(more.at(-1) ?? "");
}

on("#toy-form", "submit", () => {
  const typed = input("#toy-word").value.split(/\s+/).filter(Boolean);
  input("#toy-word").value = "";
  return add(typed);
});
on("#toy-ask", "click", () => askAbout(input("#toy-word").value.trim()));
on("#toy-more", "click", () => add(suggestions));
on("#toy-clear", "click", () => {
  words.clear();
  return askAbout("");
});
on("#toy-bits", "input", drawToy);
on("#toy-hashes", "input", drawToy);
