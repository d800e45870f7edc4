// Small helpers for building the page. Text only ever enters as a text node, never as markup.

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} selector */
export const input = (selector) => /** @type {HTMLInputElement} */ (find(selector));

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {number} value */
export const number = (value) => value.toLocaleString("en-US");

/** @type {(value: number, noun: string, plural?: string) => string} */
export const count = (value, noun, plural = noun + "s") =>
  `${number(value)} ${value === 1 ? noun : plural}`;

/** @param {number} share */
export const percent = (share) =>
  share > 0 && share < 1e-6 ? "under 0.0001%" : `${Number((100 * share).toPrecision(2))}%`;

/** @param {number} bytes */
export function size(bytes) {
  const unit = Math.floor(Math.log2(Math.max(1, bytes)) / 10);
  return unit === 0 ? `${bytes} B` : `${(bytes / 1024 ** unit).toFixed(1)} ${"KMGTP"[unit - 1]}iB`;
}

/** @param {number} millis */
export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

/**
 * Fills a grid with a cell for each bit, and marks those that a query tested.
 * @type {(grid: HTMLElement, bits: string, probed: number[]) => void}
 */
export function drawBits(grid, bits, probed) {
  grid.replaceChildren(
    ...[...bits].map((bit, position) => {
      const tested = probed.includes(position);
      return make(
        "i",
        (bit === "1" ? "set" : "clear") + (tested ? " probed" : ""),
        tested ? bit : "",
      );
    }),
  );
}
