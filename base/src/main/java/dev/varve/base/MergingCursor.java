package dev.varve.base;

import java.util.List;

/** Walks several cursors as one, through a binary heap with the next entry's cursor on top. */
public final class MergingCursor extends InternalCursor {
  private final List<? extends InternalCursor> sources;
  private final int sign;
  private final InternalCursor[] heap;
  private int size;

  private MergingCursor(List<? extends InternalCursor> sources, Direction direction) {
    this.sources = sources;
    this.sign = direction == Direction.FORWARD ? 1 : -1;
    this.heap = new InternalCursor[sources.size()];
  }

  public static InternalCursor of(List<? extends InternalCursor> sources, Direction direction) {
    return sources.size() == 1 ? sources.get(0) : new MergingCursor(sources, direction);
  }

  @Override
  public boolean seek(byte[] bound) {
    size = 0;
    for (InternalCursor source : sources) {
      if (source.seek(bound)) {
        heap[size++] = source;
      }
    }
    return buildHeap();
  }

  /** Sources that are beyond the bound already, or at their end, stay as they are. */
  @Override
  public boolean seekAhead(byte[] bound) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      boolean isBehind = (heap[i].compareKey(bound, bound.length) < 0) == (sign > 0);
      if (!isBehind || heap[i].seekAhead(bound)) {
        heap[kept++] = heap[i];
      }
    }
    size = kept;
    return buildHeap();
  }

  @Override
  public boolean skipCovered(RangeTombstone tombstone) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (heap[i].skipCovered(tombstone)) {
        heap[kept++] = heap[i];
      }
    }
    size = kept;
    return buildHeap();
  }

  @Override
  protected byte[] loadValue() {
    return heap[0].value();
  }

  private boolean buildHeap() {
    for (int i = size / 2 - 1; i >= 0; i--) {
      sink(i);
    }
    return size > 0 && setEntry(heap[0]);
  }

  @Override
  public boolean next() {
    if (!heap[0].next()) {
      if (--size == 0) {
        return false;
      }
      heap[0] = heap[size];
    }
    sink(0);
    return setEntry(heap[0]);
  }

  private void sink(int index) {
    InternalCursor sinking = heap[index];
    for (int child = 2 * index + 1; child < size; index = child, child = 2 * index + 1) {
      if (child + 1 < size && precedes(heap[child + 1], heap[child])) {
        child++;
      }
      if (!precedes(heap[child], sinking)) {
        return;
      }
      heap[index] = heap[child];
      heap[child] = sinking;
    }
  }

  private boolean precedes(InternalCursor a, InternalCursor b) {
    int byKey = sign * a.compareKey(b.key(), b.keyLength());
    return byKey != 0 ? byKey < 0 : a.trailer() > b.trailer();
  }
}
