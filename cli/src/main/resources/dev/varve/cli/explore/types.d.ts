// What the server sends: see Overview, TracedLookup, TableDetail and Explorer.

interface Section {
  offset: number;
  length: number;
  name: string;
  note: string;
  damaged: boolean;
}
interface Log {
  names: string[];
  records: number;
  last: Section[];
}
interface Memtable {
  bytes: number;
  versions: number;
  entries: string[];
}
interface Table {
  name: string;
  keys: number;
  rangeTombstones: number;
  bytes: number;
  first: string;
  last: string;
  start: number;
  end: number;
}
interface Run {
  level: number;
  tables: Table[];
}
interface Happening {
  number: number;
  type: string;
  text: string;
  tables: string[];
}

interface Scratch {
  memtableBytes: number;
  bitsPerKey: number;
  nextStep: string | null;
  nextTables: string[];
  writeAmplification: number | null;
  history: Happening[];
}

interface State {
  directory: string;
  keyspaces: string[];
  log: Log;
  memtable: Memtable;
  frozen: Memtable | null;
  runs: Run[];
  firstKey: string;
  lastKey: string;
  spaceAmplification: number | null;
  scratch: Scratch | null;
  replay?: Log;
}

interface Probe {
  partition: number;
  line: number;
  bits: string;
  positions: number[];
}

interface Stop {
  place: string;
  level?: number;
  filter?: string;
  bitsPerKey?: number;
  predictedRate?: number;
  verdict: string;
  description: string;
  blocksRead: number;
  probe?: Probe;
}

interface Lookup {
  key: string;
  value: string | null;
  blocksRead: number;
  position: number;
  steps: Stop[];
}
interface Comparison {
  keys: number;
  blocksWithFilters: number;
  blocksWithout: number;
  bitsPerKey: number;
}

interface TableDetail {
  summary?: string;
  sizes: Record<string, number>;
  damage: Section[];
  blocks: (Section & { entries: string[] })[];
  pages: number;
  partitions: number;
  index: { boundary: string; offset: number }[];
  filter?: { note: string; bits: string };
}

interface Asked {
  word: string;
  answer: "NO" | "PRESENT" | "FALSE_POSITIVE";
  positions: number[];
}
interface Toy {
  bits: string;
  words: number;
  measuredRate: number;
  predictedRate: number;
  asked: Asked[];
  suggestions: string[];
}

interface Answers {
  state: State;
  put: State;
  delete: State;
  fill: State;
  flush: State;
  step: State;
  compact: State;
  refilter: State;
  crash: State;
  get: Lookup;
  "false-positive": { key: string };
  compare: Comparison;
  table: TableDetail;
  bloom: Toy;
}
