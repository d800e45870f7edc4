package dev.varve.policy;

import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Divides the keys into slices that are compacted apart from each other, as Spooky (Dayan et al.,
 * 2022) does. Flushes and merges end their tables at the same keys in every run, so a merge of a
 * large store needs spare room for only one slice, and a large keyspace never drags another along.
 *
 * <p>The bounds are not stored. They are worked out from the tables each time, and stay where they
 * are because the keys that the fewest bytes cross are preferred.
 */
public final class Slices {
  private static final int SLICES_PER_STORE = 8;

  /** A table's start, with the bytes of the tables that lie before it and that cross it. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Gap(byte[] key, long bytesBefore, long bytesAcross) {}

  private final TreeStats tree;
  private final long mostBytes;
  private final NavigableSet<byte[]> bounds = new TreeSet<>(Keys::compare);

  public Slices(TreeStats tree) {
    this.tree = tree;
    long storeBytes = tree.bytes();
    long usual = Math.max(2 * tree.memtableBytes(), storeBytes / SLICES_PER_STORE);
    mostBytes = Math.max(tree.memtableBytes() / 2, Math.min(usual, tree.roomBytes() / 2));
    bounds.addAll(tree.keyspaceBounds());
    if (storeBytes > mostBytes) {
      List<Gap> gaps = gaps();
      int from = 0;
      for (KeySpan keyspaces : between(KeySpan.ALL, tree.keyspaceBounds())) {
        int to = from;
        while (to < gaps.size() && Keys.compare(gaps.get(to).key, keyspaces.end()) < 0) {
          to++;
        }
        divide(gaps.subList(from, to), to < gaps.size() ? gaps.get(to).bytesBefore : storeBytes);
        from = to;
      }
    }
  }

  private List<Gap> gaps() {
    List<TableStats> byEnd =
        tree.tables()
            .sorted(Comparator.comparing(table -> table.span().end(), Keys::compare))
            .toList();
    List<Gap> gaps = new ArrayList<>();
    long started = 0;
    long ended = 0;
    int next = 0;
    for (TableStats table :
        tree.tables()
            .sorted(Comparator.comparing(each -> each.span().start(), Keys::compare))
            .toList()) {
      for (; Keys.compare(byEnd.get(next).span().end(), table.span().start()) <= 0; next++) {
        ended += byEnd.get(next).bytes();
      }
      gaps.add(new Gap(table.span().start(), ended, started - ended));
      started += table.bytes();
    }
    return gaps;
  }

  /** Each slice ends at the best gap that leaves it at least half full. */
  private void divide(List<Gap> gaps, long bytesAtEnd) {
    for (int start = 0;
        start < gaps.size() && bytesAtEnd - gaps.get(start).bytesBefore > mostBytes; ) {
      int best = -1;
      for (int i = start + 1; i < gaps.size(); i++) {
        long bytes = gaps.get(i).bytesBefore - gaps.get(start).bytesBefore;
        if (best >= 0 && bytes > mostBytes * 5 / 4) {
          break;
        } else if (2 * bytes >= mostBytes
            && (best < 0 || gaps.get(i).bytesAcross < gaps.get(best).bytesAcross)) {
          best = i;
        }
      }
      if (best < 0) {
        return;
      }
      bounds.add(gaps.get(best).key);
      start = best;
    }
  }

  /** The parts into which these keys, which are in order, cut the span. */
  public static List<KeySpan> between(KeySpan span, List<byte[]> cuts) {
    List<KeySpan> parts = new ArrayList<>();
    byte[] start = span.start();
    for (byte[] cut : cuts) {
      if (Keys.compare(start, cut) < 0 && Keys.compare(cut, span.end()) < 0) {
        parts.add(new KeySpan(start, cut));
        start = cut;
      }
    }
    parts.add(new KeySpan(start, span.end()));
    return parts;
  }

  /** The slices, as far as they lie in the span. */
  public List<KeySpan> in(KeySpan span) {
    return between(span, boundsIn(span));
  }

  List<byte[]> boundsIn(KeySpan span) {
    return List.copyOf(bounds.subSet(span.start(), false, span.end(), false));
  }

  /**
   * Where an output of this size ends its tables. A small one is not worth a file for each slice.
   */
  public List<byte[]> cutsFor(KeySpan span, long bytes) {
    List<byte[]> all = boundsIn(span);
    return bytes >= (all.size() + 1) * tree.memtableBytes() / 64 ? all : tree.keyspaceBounds();
  }

  /**
   * The same for a merge of several runs. Tables that all cover the same keys, as the first flushes
   * of random keys do, leave no gap for a bound. A large merge of those is cut in the middle, so
   * that two threads can share it.
   */
  List<byte[]> cutsForMerge(KeySpan span, long bytes) {
    return bytes > mostBytes && boundsIn(span).isEmpty()
        ? List.of(middleOf(span))
        : cutsFor(span, bytes);
  }

  /** Half-way through the span if its keys are spread evenly. A poor guess does no harm. */
  private static byte[] middleOf(KeySpan span) {
    int shared = Keys.sharedPrefix(span.start(), span.end());
    byte[] middle = Arrays.copyOf(span.start(), Math.max(span.start().length, shared + 1));
    middle[shared] = (byte) (((middle[shared] & 0xFF) + (span.end()[shared] & 0xFF) + 1) / 2);
    return middle;
  }

  /** Takes the cuts of a running merge for bounds, if there are none in its span yet. */
  public void anticipate(Plan running) {
    if (boundsIn(running.span()).isEmpty()) {
      bounds.addAll(running.cuts());
    }
  }

  /** The share of all slices that the span reaches into. */
  double shareOf(KeySpan span) {
    return (boundsIn(span).size() + 1.0) / (bounds.size() + 1);
  }
}
