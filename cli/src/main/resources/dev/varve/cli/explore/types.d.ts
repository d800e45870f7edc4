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
  blobBytes: number;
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
  ribbon: boolean;
  uniform: boolean;
  prefixes: boolean;
  ranges: boolean;
  snapshot: number | null;
}

interface Course {
  current: string;
  left: boolean;
  outputs: string[];
  lessons: { name: string; title: string }[];
}

/** The page's boxes at the moment of an event, by id. A ticked checkbox is "on", and any other "". */
type Typed = Record<string, string>;

interface State {
  revision: number;
  changes: number;
  types: { keyspace: string; key: string; value: string }[];
  space: { keyspace?: string; name?: string; bytes: number }[];
  firstKeyspace: string;
  history: Happening[];
  course: Course | null;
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

interface RibbonProbe {
  partition: number;
  partitions: number;
  firstSlot: number;
  slots: string;
  xor: string;
  fingerprint: string;
}

interface Probe {
  partition: number;
  partitions: number;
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
  rangeTombstone: boolean;
  verdict: string;
  description: string;
  blocksRead: number;
  probe?: Probe;
  ribbon?: RibbonProbe;
  blobFile?: string;
}

/** What the lookup panel follows. */
interface Question {
  action: "get" | "scan";
  keyspace: string;
  key: string;
  filters: boolean;
  snapshot: boolean;
}

interface Lookup {
  key: string;
  value?: string | null;
  entries?: number;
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
  blocks: (Section & { entries: { text: string; fate?: string; wanted?: boolean }[] })[];
  page: number;
  foundOffset: number;
  foundLine: number;
  pages: number;
  partitions: number;
  index: { boundary: string; offset: number }[];
  filter?: { partition: number; note: string; bits: string };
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
  added: string[];
}

interface Answers {
  types: State;
  pulse: { revision: number; old: boolean; filled: number; toFill: number };
  "put-large": State;
  "delete-prefix": State;
  snapshot: State;
  release: State;
  "start-lesson": State;
  "run-step": State;
  lesson: { html: string };
  scan: Lookup;
  axis: string[];
  browse: {
    entries: { key: string; preview: string; expires: string | null }[];
    next: string | null;
  };
  value: { bytes: number; page: number; pages: number; text?: string; problem?: string };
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
