package dev.varve.cli.experiment;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.api.Explanation;
import dev.varve.api.Step;
import dev.varve.api.StoreAccess;
import dev.varve.api.StoreReader;
import dev.varve.api.TableInfo;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.OpenStore;
import dev.varve.filter.kernel.BloomLines;
import dev.varve.sstable.filter.FilterProbe;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One real lookup, with the bits that each table's filter was asked for. */
public record TracedLookup(Explanation lookup, List<TracedStep> steps) {
  /** A step, and its filter probe if it made one. */
  public record TracedStep(Step step, Optional<FilterProbe> probe) {}

  public static TracedLookup of(
      OpenStore store, StoreAccess keyspace, byte[] key, boolean useFilters) {
    return of(store, keyspace, keyspace, key, useFilters);
  }

  /** The same through another reader of the keyspace, such as a snapshot's. */
  public static TracedLookup of(
      OpenStore store, StoreAccess keyspace, StoreReader reader, byte[] key, boolean useFilters) {
    Explanation lookup = (useFilters ? reader : reader.withoutFilters()).explain(key);
    return new TracedLookup(
        lookup,
        lookup.steps().stream()
            .map(
                step ->
                    new TracedStep(
                        step,
                        useFilters && step instanceof Step.InTable in
                            ? store.inspector().probe(in, keyspace, key)
                            : Optional.empty()))
            .toList());
  }

  /**
   * The lookup as a table, with {@code withBits} adding each filter's probe under its table's line.
   * The key and the value are shown in full, unlike in {@link Explanation#toString}, so that they
   * can be pasted into another command.
   */
  public String toText(
      boolean withBits, Function<byte[], String> showKey, Function<byte[], String> showValue) {
    List<String> lines = lookup.toString().lines().toList();
    StringJoiner text = new StringJoiner("\n").add("get " + showKey.apply(lookup.key()));
    for (int i = 0; i < steps.size(); i++) {
      text.add(lines.get(i + 1));
      if (withBits) {
        steps.get(i).probe.map(TracedLookup::describe).ifPresent(text::add);
      }
    }
    byte[] value = lookup.value();
    return text.add(
            "= %s, %s read"
                .formatted(
                    value == null ? "absent" : showValue.apply(value),
                    Screen.count(lookup.blocksRead(), "block")))
        .toString();
  }

  private static String describe(FilterProbe any) {
    String where = "       " + (any.partitions() > 1 ? "partition " + any.partition() + ", " : "");
    if (any instanceof FilterProbe.Ribbon row) {
      return where
          + "%s slots from %s on XOR to %s, and the key's fingerprint is %s"
              .formatted(row.slots().cardinality(), row.firstSlot(), row.xor(), row.fingerprint());
    }
    FilterProbe.Bloom probe = (FilterProbe.Bloom) any;
    return where
        + "line "
        + probe.line()
        + ", bits "
        + probe.probed().stream()
            .map(bit -> bit + (probe.lineBits().get(bit) ? "=1" : "=0"))
            .collect(Collectors.joining(" "));
  }

  /** Everything but the key and the value, which the callers encode in their own ways. */
  public ObjectNode toJson() {
    return Json.object()
        .put("found", lookup.found())
        .put("blocksRead", lookup.blocksRead())
        .set("steps", Json.array(steps, TracedLookup::withProbe));
  }

  public static JsonNode toJson(Step step) {
    return withProbe(new TracedStep(step, Optional.empty()));
  }

  private static JsonNode withProbe(TracedStep traced) {
    ObjectNode json = Json.object();
    if (traced.step instanceof Step.InTable in) {
      TableInfo table = in.table();
      json.put("place", table.name())
          .put("level", table.level())
          .put("filter", table.filterType().name().toLowerCase(Locale.ROOT))
          .put("bitsPerKey", table.filterBitsPerKey())
          .put("predictedRate", table.predictedRate());
      if (in.askedRangeFilter()) {
        json.put("filter", "range")
            .put("bitsPerKey", table.rangeFilterBitsPerKey())
            .put("predictedRate", table.rangeFilterRate());
      }
      if (in.blobFile() != null) {
        json.put("blobFile", in.blobFile());
      }
    } else {
      json.put(
          "place", ((Step.InMemtable) traced.step).flushing() ? "frozen memtable" : "memtable");
    }
    json.put("verdict", traced.step.verdict().name())
        .put("description", traced.step.verdict().description())
        .put("blocksRead", traced.step.blocksRead())
        .put("rangeTombstone", traced.step.hasRangeTombstone());
    FilterProbe probe = traced.probe.orElse(null);
    if (probe instanceof FilterProbe.Bloom bloom) {
      json.putObject("probe")
          .put("partition", bloom.partition())
          .put("partitions", bloom.partitions())
          .put("line", bloom.line())
          .put("bits", bitString(bloom.lineBits(), BloomLines.LINE_BITS))
          .set("positions", Json.numbers(bloom.probed()));
    } else if (probe instanceof FilterProbe.Ribbon row) {
      json.putObject("ribbon")
          .put("partition", row.partition())
          .put("partitions", row.partitions())
          .put("firstSlot", row.firstSlot())
          .put(
              "slots",
              bitString(row.slots(), row.slots().length() > Long.SIZE ? 2 * Long.SIZE : Long.SIZE))
          .put("xor", row.xor())
          .put("fingerprint", row.fingerprint());
    }
    return json;
  }

  public static String bitString(BitSet bits, int length) {
    StringBuilder text = new StringBuilder(length);
    IntStream.range(0, length).forEach(bit -> text.append(bits.get(bit) ? '1' : '0'));
    return text.toString();
  }
}
