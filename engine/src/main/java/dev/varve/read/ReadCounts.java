package dev.varve.read;

import dev.varve.api.Verdict;
import java.util.Arrays;

/** What lookups have done. Each reader counts in a copy of its own, and statistics add them up. */
@SuppressWarnings("EnumOrdinal") // An array is the cheapest map, and nothing here is stored.
public final class ReadCounts {
  private final long[] tableVerdicts = new long[Verdict.values().length];
  private long lookups;
  private long memtableHits;
  private long blocksRead;

  ReadCounts() {}

  void countLookup() {
    lookups++;
  }

  void countMemtable(Verdict verdict) {
    memtableHits += verdict.endsLookup() ? 1 : 0;
  }

  void countTable(Verdict verdict) {
    tableVerdicts[verdict.ordinal()]++;
  }

  void add(ReadCounts other, long otherBlocksRead) {
    Arrays.setAll(tableVerdicts, i -> tableVerdicts[i] + other.tableVerdicts[i]);
    lookups += other.lookups;
    memtableHits += other.memtableHits;
    blocksRead += otherBlocksRead;
  }

  public long lookups() {
    return lookups;
  }

  public long memtableHits() {
    return memtableHits;
  }

  public long blocksRead() {
    return blocksRead;
  }

  /** The visits to tables that ended in any of these verdicts. */
  public long tables(Verdict... verdicts) {
    return Arrays.stream(verdicts).mapToLong(verdict -> tableVerdicts[verdict.ordinal()]).sum();
  }
}
