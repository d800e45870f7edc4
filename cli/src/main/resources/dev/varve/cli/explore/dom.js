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

/**
 * One part of a bar, as wide as its share of the bytes.
 * @type {(name: string, bytes: number, className: string) => HTMLElement}
 */
export function share(name, bytes, className) {
  const element = make("span", className, name, make("b", "", size(bytes)));
  element.style.flexGrow = String(bytes);
  return element;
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

/**
 * Shows a pager's label if there is more than one page.
 * @type {(label: string, page: number, pages: number) => void}
 */
export function drawPager(label, page, pages) {
  find(label).hidden = pages < 2;
  const box = input(`${label} input`);
  box.max = String(pages);
  // A redraw of the same page leaves a half-typed number alone.
  if (box !== document.activeElement || box.dataset.page !== String(page))
    box.value = String(page + 1);
  box.dataset.page = String(page);
  find(`${label} span`).textContent = `of ${number(pages)}`;
}

/**
 * Redraws a list of buttons, and gives the focus back to the one in the same place.
 * @type {(list: HTMLElement, children: Node[]) => void}
 */
export function replaceKeepingFocus(list, children) {
  const focused = [...list.querySelectorAll("button")].findIndex(
    (each) => each === document.activeElement,
  );
  list.replaceChildren(...children);
  list.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

/**
 * What a reload keeps. It is not in the address, since keys may be private.
 * @type {(name: string, value: unknown) => void}
 */
export const remember = (name, value) =>
  sessionStorage.setItem(location.pathname + name, JSON.stringify(value));

/** @param {string} name */
export const recall = (name) =>
  JSON.parse(sessionStorage.getItem(location.pathname + name) ?? "null");
