// The dialog that shows one table's blocks, index and filter.

import { ask, enqueue, on } from "./api.js";
import { drawPager, find, input, make, number, share } from "./dom.js";

const LINE_BITS = 512;
const LINE_WIDTH = 32;

const dialog = /** @type {HTMLDialogElement} */ (find("#table"));
let shown = "";

/**
 * @param {string} name
 * @param {Question} [wanted] a key whose block is to be shown
 */
export function openTable(name, wanted) {
  enqueue(async () => {
    shown = name;
    input("#table-key").value = wanted?.key ?? "";
    const keyspaces = input("#table-keyspace");
    keyspaces.replaceChildren(
      ...[...find("#keyspace").children].map((each) => each.cloneNode(true)),
    );
    keyspaces.value = wanted?.keyspace ?? input("#keyspace").value;
    keyspaces.hidden = keyspaces.children.length < 2;
    await load({ keyspace: wanted?.keyspace, key: wanted?.key, action: wanted?.action });
    dialog.showModal();
    reveal();
  });
}

/** Scrolls each column to what the lookup used. */
function reveal() {
  for (const used of ["#table-filter .wanted", "#table-index .wanted", ".found", ".found .wanted"])
    dialog.querySelector(used)?.scrollIntoView({ block: "nearest" });
}

/** @type {(request: {keyspace?: string, action?: string}, table: TableDetail) => string} */
function outcome({ keyspace, action }, table) {
  const at = table.foundOffset;
  const isThere = table.blocks.some((data) => data.entries.some((entry) => entry.wanted));
  const where = input("#table-keyspace").hidden
    ? ""
    : keyspace
      ? `In the keyspace "${keyspace}": `
      : "Among the store's own keys: ";
  if (at < 0) return `${where}That key lies outside this table's keys.`;
  if (table.damage.some(({ offset, length }) => offset <= at && at < offset + length))
    return `${where}The index leads to the block at ${number(at)}, which is damaged.`;
  if (action === "scan") return `${where}The scan starts in the block at ${number(at)}.`;
  return `${where}The index leads to the block at ${number(at)}, and the key ${isThere ? "is" : "is not"} in it.`;
}

/** Reading it again would close the block that someone is looking at. */
export function noteStoreChanged() {
  if (dialog.open)
    find("#table-note").textContent = "The store may have changed since this was read.";
}

/** @param {{keyspace?: string, key?: string, action?: string, page?: number, partition?: number}} request */
async function load(request) {
  const table = await ask("table", { name: shown, ...request }).catch((error) => {
    find("#table-note").textContent = error.message; // The dialog hides the page's own line for errors.
    throw error;
  });
  find("#table-note").textContent = request.key === undefined ? "" : outcome(request, table);
  find("#table-name").textContent = shown;
  find("#table-summary").textContent = table.summary ?? "";
  find("#table-sizes").replaceChildren(
    ...Object.entries(table.sizes).map(([name, bytes]) => share(name, bytes, name.split(" ")[0])),
  );
  find("#table-damage").replaceChildren(
    ...table.damage.map((section) =>
      make("li", "", `Damaged ${section.name} at ${number(section.offset)}: ${section.note}`),
    ),
  );
  drawPager("#table-pager", table.page, table.pages);
  drawPager("#table-partitions", table.filter?.partition ?? 0, table.partitions);
  find("#table-blocks").replaceChildren(...table.blocks.map(block));
  const found = table.blocks.findIndex((data) => data.offset === table.foundOffset);
  const opened = find("#table-blocks").children[request.key === undefined ? 0 : found];
  opened?.setAttribute("open", "");
  opened?.classList.toggle("found", found >= 0);
  find("#table-index").replaceChildren(
    ...table.index.map((to) =>
      make(
        "li",
        to.offset === table.foundOffset ? "wanted" : "",
        `up to ${to.boundary} → at ${number(to.offset)}`,
      ),
    ),
  );
  find("#table-filter-note").textContent =
    table.filter?.note ??
    (table.damage.length ? "No filter of this table can be read." : "This table has no filter.");
  const bits = table.filter?.bits ?? "";
  find("#table-filter").replaceChildren(
    ...Array.from({ length: Math.ceil(bits.length / LINE_BITS) }, (_, i) =>
      line(bits.substring(i * LINE_BITS, (i + 1) * LINE_BITS)),
    ),
  );
  find("#table-filter").children[table.foundLine]?.classList.add("wanted");
  reveal();
}

/** @param {TableDetail["blocks"][number]} data */
function block(data) {
  return make(
    "details",
    "",
    make("summary", "", `at ${number(data.offset)}: ${data.note}`),
    make(
      "ol",
      "",
      ...data.entries.map((entry) =>
        make(
          "li",
          `${entry.fate ? "dead" : ""} ${entry.wanted ? "wanted" : ""}`,
          make("span", "", entry.text),
          ...(entry.fate ? [make("mark", "", entry.fate)] : []),
        ),
      ),
    ),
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

for (const pager of ["#table-page", "#table-partition"]) {
  on(pager, "change", (typed) =>
    load({
      page: Number(typed["table-page"]) - 1,
      partition: Number(typed["table-partition"]) - 1,
    }),
  );
}
on("#table-find-form", "submit", (typed) =>
  load({ keyspace: typed["table-keyspace"], key: typed["table-key"] }),
);
