// The dialog that shows one table's blocks, index and filter.

import { ask, enqueue, on } from "./api.js";
import { find, input, make, number, size } from "./dom.js";

const LINE_BITS = 512;
const LINE_WIDTH = 32;

const dialog = /** @type {HTMLDialogElement} */ (find("#table"));
let shown = "";

/** @param {string} name */
export function openTable(name) {
  enqueue(async () => {
    shown = name;
    input("#table-page").value = input("#table-partition").value = "1";
    await load();
    dialog.showModal();
  });
}

async function load() {
  const table = await ask("table", {
    name: shown,
    page: input("#table-page").valueAsNumber - 1,
    partition: input("#table-partition").valueAsNumber - 1,
  });
  find("#table-name").textContent = shown;
  find("#table-summary").textContent = table.summary ?? "";
  find("#table-sizes").replaceChildren(...Object.entries(table.sizes).map(share));
  find("#table-damage").replaceChildren(
    ...table.damage.map((section) =>
      make("li", "", `Damaged ${section.name} at ${number(section.offset)}: ${section.note}`),
    ),
  );
  limit("#table-pager", table.pages);
  limit("#table-partitions", table.partitions);
  find("#table-blocks").replaceChildren(...table.blocks.map(block));
  find("#table-blocks").firstElementChild?.setAttribute("open", "");
  find("#table-index").replaceChildren(
    ...table.index.map((to) => make("li", "", `up to ${to.boundary} → at ${number(to.offset)}`)),
  );
  find("#table-filter-note").textContent = table.filter?.note ?? "This table has no filter.";
  const bits = table.filter?.bits ?? "";
  find("#table-filter").replaceChildren(
    ...Array.from({ length: Math.ceil(bits.length / LINE_BITS) }, (_, i) =>
      line(bits.substring(i * LINE_BITS, (i + 1) * LINE_BITS)),
    ),
  );
}

/** @type {(label: string, most: number) => void} */
function limit(label, most) {
  find(label).hidden = most < 2;
  input(`${label} input`).max = String(most);
  find(`${label} span`).textContent = `of ${number(most)}`;
}

/** @param {[string, number]} section */
function share([name, bytes]) {
  const element = make("span", name.split(" ")[0], name, make("b", "", size(bytes)));
  element.style.flexGrow = String(bytes);
  return element;
}

/** @param {TableDetail["blocks"][number]} data */
function block(data) {
  return make(
    "details",
    "",
    make("summary", "", `at ${number(data.offset)}: ${data.note}`),
    make("ol", "", ...data.entries.map((entry) => make("li", "", entry))),
  );
}

/**
 * A canvas with a pixel for each bit: a partition has up to 32,768.
 * @param {string} bits
 */
function line(bits) {
  const canvas = make("canvas", "");
  canvas.width = LINE_WIDTH;
  canvas.height = LINE_BITS / LINE_WIDTH;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = getComputedStyle(dialog).getPropertyValue("--bit");
  [...bits].forEach(
    (bit, i) => bit === "1" && pen.fillRect(i % LINE_WIDTH, Math.floor(i / LINE_WIDTH), 1, 1),
  );
  return canvas;
}

on("#table-page", "change", load);
on("#table-partition", "change", load);
