package dev.varve.cli.transfer;

import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.base.Deadlines;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.EntryTypes;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.OpenStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/** Writes a store's entries in a form that {@link Loader} turns back into the same bytes. */
public final class Exporter {

  private final OpenStore store;
  private final Format format;
  private final EntryTypes types;
  private final boolean hex;
  private final Screen output;
  private final AtomicLong rows = new AtomicLong();
  private long deadlinesLost;
  private long valuesLost;

  public Exporter(OpenStore store, Format format, EntryTypes types, boolean hex, Screen output) {
    this.store = store;
    this.format = format;
    this.types = types;
    this.hex = hex;
    this.output = output;
  }

  /** Exports one keyspace, or for null, as many as the format can tell apart. Returns remarks. */
  public List<String> export(@Nullable String keyspace) {
    UserError.check(
        types.isPlain() || keyspace != null || store.db().keyspaces().isEmpty(),
        "types are of one keyspace; choose it with --keyspace, which for the store's own keys is \"\"");
    if (format == Format.JSONL) {
      // A single keyspace is exported without its name, so that it can be loaded into another.
      (keyspace != null ? List.of(keyspace) : store.allKeyspaces())
          .forEach(name -> jsonLines(name, keyspace != null ? "" : name));
    } else {
      table(keyspace != null ? keyspace : "");
    }
    output.checkOutput();
    List<String> remarks = new ArrayList<>();
    if (format != Format.JSONL && keyspace == null && !store.db().keyspaces().isEmpty()) {
      remarks.add(
          "left out the keyspaces "
              + ByteEncoding.quoteAll(store.db().keyspaces())
              + "; choose one with --keyspace, or use --format jsonl");
    }
    if (deadlinesLost > 0) {
      remarks.add(
          "left out the deadlines of "
              + Screen.count(deadlinesLost, "key")
              + "; --format jsonl keeps them");
    }
    if (valuesLost > 0) {
      remarks.add(
          "left out the values of "
              + Screen.count(valuesLost, "key")
              + "; every other format keeps them");
    }
    return remarks;
  }

  private void jsonLines(String keyspace, String shownAs) {
    long before = rows.get();
    Row.forEach(
        store,
        keyspace,
        row ->
            line(
                Json.text(
                    new Row(shownAs, row.key(), row.value(), row.deadline()).toJson(types, hex))));
    if (rows.get() == before && !shownAs.isEmpty()) {
      output.out().print(Json.text(Json.object().put("keyspace", shownAs)) + "\n");
    }
  }

  private void table(String keyspace) {
    ByteEncoding keys = encoding(keyspace, entry -> Cells.isPlainKey(keyCell(entry.key()), format));
    Function<Row, String> asLine;
    if (format == Format.KEYS) {
      UserError.check(
          keys != ByteEncoding.ESCAPED,
          "some keys are blank or not plain text, which a list cannot hold; use --hex, or another --format");
      asLine = row -> Cells.encode(keyCell(row.key()), keys);
    } else {
      ByteEncoding values =
          encoding(keyspace, entry -> Cells.isPlain(valueCell(entry.key(), entry.value()), format));
      BinaryOperator<String> join =
          format == Format.CSV ? CSVFormat.RFC4180::format : (key, value) -> key + "\t" + value;
      output
          .out()
          .print(join.apply(Column.nameFor("key", keys), Column.nameFor("value", values)) + "\n");
      asLine =
          row ->
              join.apply(
                  Cells.encode(keyCell(row.key()), keys),
                  Cells.encode(valueCell(row.key(), row.value()), values));
    }
    Row.forEach(
        store,
        keyspace,
        row -> {
          valuesLost += format == Format.KEYS && row.value().length > 0 ? 1 : 0;
          deadlinesLost += row.deadline() != Deadlines.NEVER ? 1 : 0;
          line(asLine.apply(row));
        });
  }

  private byte[] keyCell(byte[] key) {
    return types.readKey(() -> types.key().toCell(key));
  }

  private byte[] valueCell(byte[] key, byte[] value) {
    return types.readValue(key, () -> types.value().toCell(value));
  }

  /** The header must say how a column is encoded, so an extra scan checks the cells first. */
  private ByteEncoding encoding(String keyspace, Predicate<Entry> isPlain) {
    try (Scan scan = store.existing(keyspace).scan(KeyRange.all())) {
      return hex
          ? ByteEncoding.HEX
          : scan.stream().allMatch(isPlain) ? ByteEncoding.TEXT : ByteEncoding.ESCAPED;
    }
  }

  private void line(String text) {
    output.line(rows.incrementAndGet(), text);
  }

  /** The rows written so far. Thread-safe. */
  public long rows() {
    return rows.get();
  }
}
