package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockReader;
import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Walks once, forward, through the blocks of a table that can still be read, and reports the rest.
 */
public final class SalvageCursor extends DataBlockCursor {
  /** Told of entries that are lost between two stored keys. Null stands for an end of the table. */
  public interface Gaps {
    void lost(byte @Nullable [] after, byte @Nullable [] before);
  }

  private final ReadableFile file;
  private final Gaps gaps;
  private final BlockFinder finder;
  private final BlockReader reader = new BlockReader();
  private byte @Nullable [] lastKey;

  public SalvageCursor(ReadableFile file, long globalSequence, Gaps gaps) {
    super(globalSequence);
    this.file = file;
    this.gaps = gaps;
    this.finder = new BlockFinder(file);
  }

  @Override
  public boolean next() {
    if (block.hasMore()) {
      decode();
      return true;
    }
    boolean skipped = false;
    for (BlockHandle handle = finder.next(); handle != null; handle = finder.next()) {
      BlockHandle candidate = handle;
      Optional<byte[]> endsWith = BlockFinder.readable(() -> enterIfSound(candidate));
      if (endsWith.isPresent()) {
        decode();
        if (hasLargeValue()) {
          deferValue(file, candidate, reader);
        }
        if (skipped) {
          gaps.lost(lastKey, Arrays.copyOf(key, keyLength));
        }
        lastKey = endsWith.get();
        return true;
      }
      skipped = true;
    }
    // A file that is cut between two blocks ends with no sign of it but the missing footer.
    if (skipped || !finder.knowsEnd()) {
      gaps.lost(lastKey, null);
    }
    return false;
  }

  /** Returns the block's last key. Decoding all of it first keeps out a block that is no block. */
  private byte[] enterIfSound(BlockHandle handle) {
    ByteReader entries =
        reader.readDataBlock(file, finder.dictionary(), handle.offset(), handle.length(), 0);
    int from = entries.position();
    byte[] previous = lastKey != null ? lastKey : Bytes.empty();
    for (enter(entries); entries.hasMore(); previous = Arrays.copyOf(key, keyLength)) {
      decode();
      MalformedException.check(compareKey(previous, previous.length) >= 0, "keys are out of order");
    }
    entries.reset(entries.array(), from, entries.position());
    enter(entries);
    return previous;
  }
}
