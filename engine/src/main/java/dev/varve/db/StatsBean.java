package dev.varve.db;

import dev.varve.api.ChangeFeedStats;
import dev.varve.api.CompactionReason;
import dev.varve.api.KeyspaceSize;
import dev.varve.api.Metric;
import dev.varve.api.StallReason;
import dev.varve.api.Stats;
import dev.varve.disk.Failures;
import dev.varve.error.VarveException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import javax.management.openmbean.TabularType;

/** Shows every figure of {@link Stats} as a read-only JMX attribute. */
final class StatsBean implements DynamicMBean {
  private record Figure(String type, Function<Stats, Object> value) {}

  private static final Map<String, Figure> ATTRIBUTES = attributes();

  private final Supplier<Stats> stats;
  private final ObjectName name;

  private StatsBean(Supplier<Stats> stats, ObjectName name) {
    this.stats = stats;
    this.name = name;
  }

  private static Map<String, Figure> attributes() {
    Map<String, Figure> attributes = new TreeMap<>();
    for (RecordComponent component : StatsRecord.class.getRecordComponents()) {
      if (component.getType().isPrimitive()) {
        String name = component.getName();
        attributes.put(
            Character.toUpperCase(name.charAt(0)) + name.substring(1),
            count(stats -> valueOf(component, stats)));
      }
    }
    attributes.put("StallMillis", count(stats -> stats.stallTime().toMillis()));
    attributes.put("SyncMillis", count(stats -> stats.syncTime().toMillis()));
    attributes.put("SortedRuns", count(Stats::sortedRuns));
    attributes.put("Tables", count(Stats::tables));
    attributes.put("TableBytes", count(Stats::tableBytes));
    attributes.put("TotalBytes", count(Stats::totalBytes));
    attributes.put("BytesCompactedByReason", table("reason", StatsBean::bytesByReason));
    attributes.put("KeyspaceBytes", table("keyspace", StatsBean::bytesByKeyspace));
    attributes.put(
        "FeedLagBytes",
        table(
            "feed",
            stats ->
                stats.changeFeeds().stream()
                    .collect(Collectors.toMap(ChangeFeedStats::name, ChangeFeedStats::lagBytes))));
    attributes.put(
        "BrokenFeeds",
        count(
            stats ->
                stats.changeFeeds().stream().filter(feed -> feed.broken().isPresent()).count()));
    attributes.put("WriteAmplification", new Figure("double", Stats::writeAmplification));
    attributes.put("SpaceAmplification", new Figure("double", Stats::spaceAmplification));
    attributes.put("Failed", new Figure("boolean", stats -> stats.failure().isPresent()));
    attributes.put(
        "Failure", new Figure(String.class.getName(), stats -> stats.failure().orElse("")));
    attributes.put(
        "StallReason",
        new Figure(
            String.class.getName(),
            stats -> stats.stallReason().map(StallReason::name).orElse("")));
    return attributes;
  }

  private static Figure count(ToLongFunction<Stats> count) {
    return new Figure("long", count::applyAsLong);
  }

  private static Map<String, Long> bytesByReason(Stats stats) {
    return Arrays.stream(CompactionReason.values())
        .collect(Collectors.toMap(CompactionReason::name, stats::bytesCompacted));
  }

  private static Map<String, Long> bytesByKeyspace(Stats stats) {
    return stats.keyspaceSizes(Metric.MAX_KEYSPACES).stream()
        .collect(Collectors.toMap(KeyspaceSize::name, KeyspaceSize::bytes));
  }

  /** Sizes by name, as open data: a console can show those without Varve's classes. */
  private static Figure table(String key, Function<Stats, Map<String, Long>> sizes) {
    return new Figure(TabularData.class.getName(), stats -> tabulate(key, sizes.apply(stats)));
  }

  private static TabularData tabulate(String key, Map<String, Long> sizes) {
    try {
      String[] columns = {key, "bytes"};
      OpenType<?>[] types = {SimpleType.STRING, SimpleType.LONG};
      CompositeType row = new CompositeType(key, key, columns, columns, types);
      TabularData table =
          new TabularDataSupport(new TabularType(key, key, row, new String[] {key}));
      for (Map.Entry<String, Long> size : sizes.entrySet()) {
        table.put(
            new CompositeDataSupport(row, Map.of(key, size.getKey(), "bytes", size.getValue())));
      }
      return table;
    } catch (OpenDataException e) {
      throw new AssertionError("the rows have the table's own type", e);
    }
  }

  private static long valueOf(RecordComponent component, Stats stats) {
    try {
      return ((Number) component.getAccessor().invoke(stats)).longValue();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("a record of this package cannot be read", e);
    }
  }

  static StatsBean register(String storeName, Supplier<Stats> stats) {
    try {
      String value = storeName.matches("[\\w.\\- /]+") ? storeName : ObjectName.quote(storeName);
      StatsBean bean = new StatsBean(stats, new ObjectName("dev.varve:type=Store,name=" + value));
      ManagementFactory.getPlatformMBeanServer().registerMBean(bean, bean.name);
      return bean;
    } catch (JMException e) {
      throw new VarveException("cannot register the JMX name " + storeName + ": " + e, e);
    }
  }

  void unregister() {
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    } catch (JMException e) {
      // Someone else has removed it.
    }
  }

  @Override
  public Object getAttribute(String attribute) throws AttributeNotFoundException {
    Figure figure = ATTRIBUTES.get(attribute);
    if (figure == null) {
      throw new AttributeNotFoundException(attribute);
    }
    return figure.value.apply(stats.get());
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    Stats now = stats.get();
    AttributeList found = new AttributeList();
    for (String each : names) {
      Figure figure = ATTRIBUTES.get(each);
      if (figure != null) {
        // Damage to the keyspaces' names must not hide the other figures, the failure above all.
        Failures.warnOnly(() -> found.add(new Attribute(each, figure.value.apply(now))));
      }
    }
    return found;
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " cannot be set");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String operation, Object[] arguments, String[] signature)
      throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException(operation));
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    MBeanAttributeInfo[] infos =
        ATTRIBUTES.entrySet().stream()
            .map(
                each ->
                    new MBeanAttributeInfo(
                        each.getKey(), each.getValue().type, each.getKey(), true, false, false))
            .toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(
        Stats.class.getName(), "The statistics of a Varve store", infos, null, null, null);
  }
}
