// The log and the memtables, and their replay after a crash.

import { announce } from "./api.js";
import { count, find, input, make, pause } from "./dom.js";

const REPLAY_MILLIS = 2500;

/** @param {string} text */
const entry = (text) => make("li", text.endsWith(" deleted") ? "tombstone" : "", text);

/** @param {Log} log */
function drawLog(log) {
  const list = find("#log ol");
  find("#log h2 span").textContent = log.names.length
    ? `${count(log.records, "record")} on disk`
    : "none";
  const wasAtEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 1;
  find("#log h2").title = log.names.join(", ");
  list.replaceChildren(
    ...log.last.map((record) =>
      record.damaged ? make("li", "torn", record.name) : entry(record.note),
    ),
  );
  if (wasAtEnd) list.scrollTop = list.scrollHeight;
}

/** @type {(card: string, memtable: Memtable | null) => void} */
function drawMemtable(card, memtable) {
  find(card).classList.toggle("empty", !memtable);
  find(`${card} h2 span`).textContent = memtable
    ? count(memtable.versions, "entry", "entries")
    : "none";
  const cut = memtable && memtable.versions > memtable.entries.length ? [make("li", "", "…")] : [];
  find(`${card} ol`).replaceChildren(...(memtable?.entries ?? []).map(entry), ...cut);
}

/** @param {State} state */
export function drawRecent(state) {
  drawLog(state.log);
  drawMemtable("#memtable", state.memtable);
  drawMemtable("#frozen", state.frozen);
  input("#fullness").value = String(
    state.memtable.bytes / (state.scratch?.memtableBytes ?? Infinity),
  );
}

/**
 * Goes through the records that recovery has just read, slowly enough to watch.
 * @param {Log} log
 * @param {string} tornWrite what the history says of the write that was torn
 * @param {boolean} hadSnapshot
 */
export async function showReplay(log, tornWrite, hadSnapshot) {
  drawLog(log);
  drawMemtable("#memtable", { bytes: 0, versions: 0, entries: [] });
  drawMemtable("#frozen", null);
  input("#fullness").value = "0";
  announce("Crashed. Memory is gone, and the log is not.", true);
  await pause(900);
  const [list, memtable] = [find("#log ol"), find("#memtable ol")];
  let replayed = log.records - log.last.filter((record) => !record.damaged).length;
  for (const [index, record] of log.last.entries()) {
    const line = /** @type {HTMLElement} */ (list.children[index]);
    list.scrollTop = line.offsetTop - list.clientHeight / 2;
    if (record.damaged) break;
    line.classList.add("replayed");
    memtable.append(entry(record.note));
    memtable.scrollTop = memtable.scrollHeight;
    find("#memtable h2 span").textContent = `replaying record ${++replayed}`;
    await pause(Math.min(400, REPLAY_MILLIS / log.last.length));
  }
  list.scrollTop = list.scrollHeight;
  await pause(600);
  const torn = log.last.some((record) => record.damaged);
  announce(
    `Replayed ${count(log.records, "record")}${torn ? ` and dropped a torn one: it ${tornWrite}` : ""}.${hadSnapshot ? " The snapshot is gone: it was only in memory." : ""}`,
  );
}
