package dev.varve.map;

import dev.varve.api.Cursor;
import dev.varve.api.Entry;
import dev.varve.api.StoreAccess;
import dev.varve.util.Bytes;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Walks a window a page at a time, each with a cursor of its own, so that it holds no files. */
final class PagedEntries implements Iterator<Entry> {
  private static final int MAX_PAGE_ENTRIES = 1024;
  private static final int MAX_PAGE_BYTES = 1 << 20;

  private final StoreAccess store;
  private final boolean withValues;
  private final Queue<Entry> page = new ArrayDeque<>();
  private @Nullable Window rest;
  private int pageEntries = 1;
  private byte @Nullable [] removable;

  /** Without {@code withValues}, no value is read, and every entry has an empty value. */
  PagedEntries(StoreAccess store, Window window, boolean withValues) {
    this.withValues = withValues;
    this.store = store;
    this.rest = window;
  }

  @Override
  public boolean hasNext() {
    if (page.isEmpty() && rest != null) {
      rest = fill(rest);
      pageEntries = Math.min(MAX_PAGE_ENTRIES, 16 * pageEntries);
    }
    return !page.isEmpty();
  }

  /** Returns what is left of the window, or null. */
  private @Nullable Window fill(Window window) {
    long bytes = 0;
    try (Cursor cursor = store.cursor(window.range())) {
      for (boolean more = window.descending() ? cursor.seekLast() : cursor.seekFirst();
          more;
          more = window.descending() ? cursor.previous() : cursor.next()) {
        Entry entry = new Entry(cursor.key(), withValues ? cursor.value() : Bytes.empty());
        page.add(entry);
        bytes += entry.key().length + (long) entry.value().length;
        if (page.size() >= pageEntries || bytes >= MAX_PAGE_BYTES) {
          return window.from(new Window.Bound(entry.key().clone(), false));
        }
      }
    }
    return null;
  }

  @Override
  public Entry next() {
    if (!hasNext()) {
      throw new NoSuchElementException("the iterator is at its end");
    }
    Entry entry = page.remove();
    removable = entry.key().clone();
    return entry;
  }

  @Override
  public void remove() {
    if (removable == null) {
      throw new IllegalStateException("remove must follow next");
    }
    store.delete(removable);
    removable = null;
  }

  <T> Iterator<T> mapped(Function<Entry, T> decoder) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return PagedEntries.this.hasNext();
      }

      @Override
      public T next() {
        return decoder.apply(PagedEntries.this.next());
      }

      @Override
      public void remove() {
        PagedEntries.this.remove();
      }
    };
  }
}
