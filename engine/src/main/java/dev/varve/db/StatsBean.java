package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.api.StallReason;
import dev.varve.api.Stats;
import dev.varve.error.VarveException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.ReflectionException;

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
    return new AttributeList(
        Arrays.stream(names)
            .filter(ATTRIBUTES::containsKey)
            .map(each -> new Attribute(each, requireNonNull(ATTRIBUTES.get(each)).value.apply(now)))
            .toList());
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
