package dev.varve.cli.experiment;

import dev.varve.Inspector;
import dev.varve.Inspector.PlacedTable;
import dev.varve.base.Keys;
import dev.varve.base.StoredKey;
import dev.varve.error.CorruptionException;
import dev.varve.sstable.TableProperties;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Maps a stored key to its approximate rank from 0 to 1: the median key is at about 0.5. */
public final class KeyAxis {
  /** The index of a smaller table has too few blocks to place a key by. */
  private static final long MIN_INDEXED_BYTES = 16 << 10;

  private static final int MAX_SEARCHED_BYTES = 200;

  private final Inspector inspector;
  private final List<PlacedTable> tables;
  private final double keys;

  public KeyAxis(Inspector inspector) {
    this.inspector = inspector;
    this.tables = inspector.tables();
    this.keys = Math.max(1, tables.stream().mapToLong(table -> table.info().keys()).sum());
  }

  public List<PlacedTable> tables() {
    return tables;
  }

  public double start(PlacedTable table) {
    return position(table.properties().smallest());
  }

  public double end(PlacedTable table) {
    return position(Keys.successor(table.properties().largest()));
  }

  public double position(byte[] key) {
    return tables.stream().mapToDouble(table -> table.info().keys() * shareBelow(table, key)).sum()
        / keys;
  }

  private double shareBelow(PlacedTable placed, byte[] key) {
    TableProperties table = placed.properties();
    if (Keys.compare(key, table.smallest()) <= 0) {
      return 0;
    } else if (Keys.compare(key, table.largest()) > 0) {
      return 1;
    }
    try {
      return (Math.max(table.dataBytes(), table.plainBytes()) < MIN_INDEXED_BYTES
              ? Optional.<Double>empty()
              : inspector.shareBefore(placed, key))
          .orElseGet(() -> interpolate(table, key));
    } catch (CorruptionException e) {
      return interpolate(table, key); // A damaged table is drawn too.
    }
  }

  private static double interpolate(TableProperties table, byte[] key) {
    int shared = Keys.sharedPrefix(table.smallest(), table.largest());
    double low = asFraction(table.smallest(), shared);
    double width = asFraction(table.largest(), shared) - low;
    return width > 0 ? (asFraction(key, shared) - low) / width : 0;
  }

  private static double asFraction(byte[] key, int from) {
    double fraction = 0;
    for (int i = Math.min(key.length, from + 6) - 1; i >= from; i--) {
      fraction = (fraction + (key[i] & 0xFF)) / 256;
    }
    return fraction;
  }

  /**
   * About the stored key that lies at a position, found a byte at a time. It need not be one that
   * the store has.
   */
  public byte[] keyAt(double wanted, List<Integer> keyspaces) {
    byte[] key =
        keyspaces.stream()
            .map(id -> StoredKey.of(id, new byte[0]))
            .sorted(Keys::compare)
            .reduce((best, next) -> position(next) < wanted ? next : best)
            .orElseThrow();
    int longest =
        tables.stream()
            .mapToInt(
                table ->
                    Math.max(
                        table.properties().smallest().length, table.properties().largest().length))
            .max()
            .orElse(0);
    while (key.length < Math.min(MAX_SEARCHED_BYTES, longest)) {
      key = Arrays.copyOf(key, key.length + 1);
      for (int bit = 0x80; bit > 0; bit >>= 1) {
        key[key.length - 1] |= (byte) bit;
        if (position(key) >= wanted) {
          key[key.length - 1] &= (byte) ~bit;
        }
      }
    }
    return key;
  }

  /** The first stored key of all. There must be a table. */
  public byte[] first() {
    return tables.stream()
        .map(table -> table.properties().smallest())
        .min(Keys::compare)
        .orElseThrow();
  }

  public byte[] last() {
    return tables.stream()
        .map(table -> table.properties().largest())
        .max(Keys::compare)
        .orElseThrow();
  }
}
