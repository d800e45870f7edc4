package dev.varve.sstable;

import dev.varve.base.Direction;
import dev.varve.base.MalformedException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the entries of the blocks that a {@link IndexCursor} brings.
 *
 * <p>A key is stored as a change to the one before it, so a block decodes only forward. To go
 * backward, the cursor notes where each entry starts, and replays the few that shaped the key.
 */
final class TableCursor extends DataBlockCursor {
  private final IndexCursor blocks;
  private final boolean forward;

  // Backward only: the start and the shared length of each entry up to the current one.
  private int[] starts = {};
  private int[] shareds = {};
  private int current;

  TableCursor(IndexCursor blocks, Direction direction, long globalSequence) {
    super(globalSequence);
    this.blocks = blocks;
    this.forward = direction == Direction.FORWARD;
  }

  @Override
  public boolean seek(byte[] bound) {
    return seek(bound, false);
  }

  @Override
  public boolean seekAhead(byte[] bound) {
    return seek(bound, forward);
  }

  /** A forward cursor whose bound lies ahead in the same block decodes on from where it is. */
  private boolean seek(byte[] bound, boolean mayDecodeOn) {
    try {
      blocks.seek(bound);
      if (!mayDecodeOn || !blocks.isLoaded()) {
        enter(blocks.read());
      }
      if (!forward) {
        return decodeUpTo(bound) < 0 || stepBack();
      }
      while (stepForward()) {
        if (compareKey(bound, bound.length) >= 0) {
          return true;
        }
      }
      return false;
    } catch (MalformedException e) {
      throw blocks.damage(e);
    }
  }

  @Override
  public boolean next() {
    try {
      return forward ? stepForward() : stepBack();
    } catch (MalformedException e) {
      throw blocks.damage(e);
    }
  }

  private boolean stepForward() {
    if (!block.hasMore()) {
      if (!blocks.next()) {
        return false;
      }
      enter(blocks.read());
    }
    decodeNext();
    return true;
  }

  private void decodeNext() {
    decode();
    if (hasLargeValue()) {
      blocks.deferValueOf(this);
    }
  }

  private boolean stepBack() {
    if (current == 0) {
      if (!blocks.next()) {
        return false;
      }
      enter(blocks.read());
      decodeUpTo(null);
      return true;
    }
    // The key is right up to its shared length. Replay from the last entry that needs no more.
    int from = current - 1;
    while (shareds[from] > shareds[current]) {
      from--;
    }
    block.reset(block.array(), starts[from], block.position());
    for (current--; from <= current; from++) {
      decode();
    }
    return true;
  }

  /** Decodes until a key reaches the bound or the block ends, and returns the last comparison. */
  private int decodeUpTo(byte @Nullable [] bound) {
    int comparison = -1;
    for (current = -1; comparison < 0 && block.hasMore(); ) {
      if (++current == starts.length) {
        starts = Arrays.copyOf(starts, 2 * current + 16);
        shareds = Arrays.copyOf(shareds, starts.length);
      }
      starts[current] = block.position();
      decodeNext();
      shareds[current] = shared;
      comparison = bound == null ? -1 : compareKey(bound, bound.length);
    }
    return comparison;
  }
}
