package dev.varve;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks that a concurrent history could have happened one call at a time, each at some moment
 * between its start and its end. It is Wing and Gong's search, remembering where it has been.
 */
final class Linearizability {
  /**
   * One call on a store of numbered keys, in which 0 stands for "absent".
   *
   * @param reads what the call saw, by key
   * @param writes what it set, by key
   */
  record Call(long start, long end, Map<Integer, Integer> reads, Map<Integer, Integer> writes) {}

  private record Point(List<Integer> done, List<Integer> values) {}

  private Linearizability() {}

  /** Each inner list is one thread's calls, in order. The store starts empty. */
  static boolean holds(List<List<Call>> threads, int keys) {
    Deque<Point> open = new ArrayDeque<>();
    Set<Point> seen = new HashSet<>();
    open.push(new Point(Collections.nCopies(threads.size(), 0), Collections.nCopies(keys, 0)));
    while (!open.isEmpty()) {
      Point point = open.pop();
      Map<Integer, Call> next = new HashMap<>();
      for (int thread = 0; thread < threads.size(); thread++) {
        if (point.done.get(thread) < threads.get(thread).size()) {
          next.put(thread, threads.get(thread).get(point.done.get(thread)));
        }
      }
      if (next.isEmpty()) {
        return true;
      }
      long firstEnd = next.values().stream().mapToLong(Call::end).min().orElseThrow();
      next.forEach(
          (thread, call) -> {
            if (call.start <= firstEnd
                && call.reads.entrySet().stream()
                    .allMatch(read -> point.values.get(read.getKey()).equals(read.getValue()))) {
              Point after = new Point(new ArrayList<>(point.done), new ArrayList<>(point.values));
              after.done.set(thread, point.done.get(thread) + 1);
              call.writes.forEach(after.values::set);
              if (seen.add(after)) {
                open.push(after);
              }
            }
          });
    }
    return false;
  }
}
