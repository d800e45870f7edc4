package dev.varve.cli.lab;

import dev.varve.base.Keys;
import dev.varve.inspect.PlacedTable;
import dev.varve.sstable.TableProperties;
import java.util.List;

/**
 * Places stored keys from 0 to 1, so that equal stretches hold about equally many. It knows only
 * the tables' bounds and counts, and takes the keys of each table to be spread evenly.
 */
public final class KeyAxis {
  private final List<TableProperties> tables;
  private final double keys;

  public KeyAxis(List<PlacedTable> placed) {
    tables = placed.stream().map(PlacedTable::properties).toList();
    keys = Math.max(1, tables.stream().mapToLong(TableProperties::keys).sum());
  }

  public double start(PlacedTable table) {
    return position(table.properties().smallest());
  }

  public double end(PlacedTable table) {
    return position(Keys.successor(table.properties().largest()));
  }

  public double position(byte[] key) {
    return tables.stream().mapToDouble(table -> table.keys() * shareBelow(table, key)).sum() / keys;
  }

  private static double shareBelow(TableProperties table, byte[] key) {
    if (Keys.compare(key, table.smallest()) <= 0) {
      return 0;
    } else if (Keys.compare(key, table.largest()) > 0) {
      return 1;
    }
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

  /** The first stored key of all. There must be a table. */
  public byte[] first() {
    return tables.stream().map(TableProperties::smallest).min(Keys::compare).orElseThrow();
  }

  public byte[] last() {
    return tables.stream().map(TableProperties::largest).max(Keys::compare).orElseThrow();
  }
}
