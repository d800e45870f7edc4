package dev.varve.labs.solutions;

import dev.varve.labs.api.MergeLab;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

public class MergingScan implements MergeLab {
  @Override
  public Iterator<Entry> scan(List<Cursor> runs, String from, String to) {
    runs.forEach(run -> run.seek(from));
    return new Iterator<>() {
      private Entry ahead = advance(runs, to);

      @Override
      public boolean hasNext() {
        return ahead != null;
      }

      @Override
      public Entry next() {
        if (ahead == null) {
          throw new NoSuchElementException();
        }
        Entry entry = ahead;
        ahead = advance(runs, to);
        return entry;
      }
    };
  }

  private static Entry advance(List<Cursor> runs, String to) {
    while (true) {
      Cursor least = null;
      for (Cursor run : runs) {
        if (run.isValid() && (least == null || run.key().compareTo(least.key()) < 0)) {
          least = run;
        }
      }
      if (least == null || least.key().compareTo(to) >= 0) {
        return null;
      }
      String key = least.key();
      String value = least.value();
      for (Cursor run : runs) {
        if (run.isValid() && run.key().equals(key)) {
          run.next();
        }
      }
      if (value != null) {
        return new Entry(key, value);
      }
    }
  }
}
