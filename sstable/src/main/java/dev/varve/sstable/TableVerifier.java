package dev.varve.sstable;

import dev.varve.base.Bytes;
import dev.varve.base.Cursor;
import dev.varve.base.Direction;
import dev.varve.base.Keys;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import java.util.Arrays;

/** Checks a whole table against itself, trusting nothing that was read or cached before. */
public final class TableVerifier {
  private TableVerifier() {}

  /**
   * Reads every byte, and checks that index, filter and properties agree with the entries. {@code
   * checkpoint} runs for each entry, and may throw to stop the work.
   */
  public static void run(ReadableFile file, Runnable checkpoint) {
    TableProperties properties = TableProperties.read(file);
    Table table = new Table(file, properties, new PartitionCache(Long.MAX_VALUE));
    BlockReader parts = new BlockReader();
    for (int part = 0; part < properties.filter().parts(); part++) {
      table.readFilterPart(part, parts);
    }
    TableIndex index = new TableIndex(file, properties, new PartitionCache(Long.MAX_VALUE));
    IndexCursor blocks =
        new IndexCursor(
            file, index, Direction.FORWARD, ReadPattern.once(1, Long.MAX_VALUE), new BlockReader());
    Cursor entry = new TableCursor(blocks, Direction.FORWARD);
    byte[] previous = Bytes.empty();
    long previousTrailer = 0;
    long entries = 0;
    try {
      for (boolean more = entry.seek(Bytes.empty()); more; more = entry.next()) {
        checkpoint.run();
        byte[] key = Arrays.copyOf(entry.key(), entry.keyLength());
        int order = Keys.compare(previous, key);
        MalformedException.check(
            order < 0 || (order == 0 && entry.trailer() < previousTrailer),
            "entries are out of order");
        if (order < 0) {
          MalformedException.check(
              table.offsetOf(key) == blocks.offset(), "the index leads away from a key");
          MalformedException.check(
              !table.hasFilter() || table.mightContain(StoredKeyHash.of(key, key.length), parts),
              "the filter denies a key");
        }
        MalformedException.check(
            entries++ > 0 || Arrays.equals(key, properties.smallest()), "the first key is wrong");
        previous = key;
        previousTrailer = entry.trailer();
      }
      MalformedException.check(
          entries == properties.entries() && Arrays.equals(previous, properties.largest()),
          "entries are missing");
    } catch (MalformedException e) {
      throw blocks.damage(e);
    }
  }
}
