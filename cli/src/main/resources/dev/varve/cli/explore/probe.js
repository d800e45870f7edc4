// Explains one step of a lookup, with the bits that its filter tested.
import { count, drawBits, find, make, percent } from "./dom.js";

/** @type {(digits: string[], isWrong: (index: number) => boolean) => HTMLElement[]} */
const cells = (digits, isWrong) =>
  digits.map((digit, index) => make("i", `${isWrong(index) ? "clear" : "set"} probed`, digit));

/** @param {{partition: number, partitions: number}} probe */
const partitionOf = (probe) => `partition ${probe.partition + 1} of ${probe.partitions}`;

/** @type {(question: Question, step: Stop) => void} */
export function drawProbe(question, step) {
  find("#probe").hidden = false;
  find("#probe .bits").replaceChildren();
  find("#tested").replaceChildren();
  const sentences = step.probe
    ? bloom(step, step.probe)
    : step.ribbon
      ? ribbon(step, step.ribbon)
      : inWords(question, step);
  find("#probe figcaption").replaceChildren(
    make("b", "", sentences[0]),
    sentences.slice(1).join(" "),
  );
}

/** @param {Stop} step */
const filterOf = (step) =>
  `in the filter of ${step.place}: ${step.bitsPerKey?.toFixed(1)} bits per key, predicted rate ${percent(step.predictedRate ?? 1)}.`;

/** @type {(step: Stop, probe: Probe) => string[]} */
function bloom(step, probe) {
  const { bits, positions } = probe;
  drawBits(find("#probe .bits"), bits, positions);
  const digits = positions.map((bit) => bits[bit]);
  find("#tested").append(make("p", "", ...cells(digits, (index) => digits[index] === "0")));
  const clear = digits.filter((digit) => digit === "0").length;
  const distinct = new Set(positions).size;
  return [
    clear > 0
      ? `${clear} of the key's ${positions.length} probes ${clear === 1 ? "finds" : "find"} a 0, so it cannot be here.`
      : `Every probe finds a 1${step.verdict === "FALSE_POSITIVE" ? ", but other keys set those bits" : ", so a block is read"}.`,
    distinct < positions.length
      ? `Some probes fall on the same bit, so ${positions.length} light ${count(distinct, "cell")}.`
      : "",
    `Line ${probe.line + 1} of ${partitionOf(probe)} ${filterOf(step)}`,
  ];
}

/** @type {(step: Stop, probe: RibbonProbe) => string[]} */
function ribbon(step, probe) {
  drawBits(find("#probe .bits"), probe.slots, []);
  /** @param {number} index */
  const differs = (index) => probe.xor[index] !== probe.fingerprint[index];
  find("#tested").append(
    make("p", "", make("span", "", "slots' XOR"), ...cells([...probe.xor], differs)),
    make("p", "", make("span", "", "fingerprint"), ...cells([...probe.fingerprint], differs)),
  );
  return [
    probe.xor !== probe.fingerprint
      ? "The two differ, so the key cannot be here."
      : `The two are equal${step.verdict === "FALSE_POSITIVE" ? " by chance" : ", so a block is read"}.`,
    `The key's hash picks the dark ones of these ${probe.slots.length} slots. For each key that is here, they XOR to its fingerprint.`,
    `From slot ${probe.firstSlot + 1} of ${partitionOf(probe)} ${filterOf(step)}`,
  ];
}

/** @type {(question: Question, step: Stop) => string[]} */
function inWords(question, step) {
  const what = question.action === "scan" ? "prefix" : "key";
  const isMemtable = step.level === undefined;
  const aside =
    isMemtable && question.filters
      ? [
          "A memtable has a small Bloom filter of its own. It saves a search in memory, never a read of the disk, so Compare does not count it.",
        ]
      : [];
  if (step.filter === "range" && ["FILTERED", "FALSE_POSITIVE"].includes(step.verdict)) {
    return [
      step.verdict === "FILTERED"
        ? "The range filter says that no key of this table starts so, and the table is skipped."
        : 'The range filter said "maybe", and the search found nothing.',
      `It has ${step.bitsPerKey?.toFixed(1)} bits per key.`,
    ];
  }
  switch (step.verdict) {
    case "RANGE_DELETED":
      return [
        "A value is here, under a newer range tombstone. The first step that has one holds it.",
      ];
    case "OUT_OF_RANGE":
      return [`The ${what} lies outside the keys of this run's tables, so no filter is asked.`];
    case "FILTERED":
      return [
        `The filter lacks this ${what}, so the ${isMemtable ? "memtable" : "table"} is skipped.`,
        ...aside,
      ];
    case "FALSE_POSITIVE":
      return [`The filter said "maybe" to this ${what}, and the search found nothing.`, ...aside];
    case "NOT_FOUND":
      return [
        step.blocksRead > 0 || isMemtable
          ? "It was searched, and has nothing."
          : "It has no entry to read.",
        question.action === "scan" && question.filters
          ? "A scan can ask only a range filter, or a filter that holds prefixes about a whole one."
          : "No filter was asked.",
      ];
    default:
      return [`It was searched: ${step.description}.`, ...aside];
  }
}
