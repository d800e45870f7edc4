package dev.varve.db;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Stats;
import dev.varve.error.VarveException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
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

/** Shows every number of {@link Stats} as a read-only JMX attribute. */
final class StatsBean implements DynamicMBean {
  private static final Map<String, ToLongFunction<Stats>> ATTRIBUTES = attributes();

  private final Supplier<Stats> stats;
  private final ObjectName name;

  private StatsBean(Supplier<Stats> stats, ObjectName name) {
    this.stats = stats;
    this.name = name;
  }

  private static Map<String, ToLongFunction<Stats>> attributes() {
    Map<String, ToLongFunction<Stats>> attributes = new TreeMap<>();
    for (RecordComponent component : Stats.class.getRecordComponents()) {
      if (component.getType().isPrimitive()) {
        String name = component.getName();
        attributes.put(
            Character.toUpperCase(name.charAt(0)) + name.substring(1),
            stats -> valueOf(component, stats));
      }
    }
    attributes.put("StallMillis", stats -> stats.stallTime().toMillis());
    attributes.put("SortedRuns", Stats::sortedRuns);
    attributes.put("Tables", Stats::tables);
    attributes.put("TableBytes", Stats::tableBytes);
    return attributes;
  }

  private static long valueOf(RecordComponent component, Stats stats) {
    try {
      return ((Number) component.getAccessor().invoke(stats)).longValue();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("a public record cannot be read", e);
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
    ToLongFunction<Stats> figure = ATTRIBUTES.get(attribute);
    if (figure == null) {
      throw new AttributeNotFoundException(attribute);
    }
    return figure.applyAsLong(stats.get());
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    Stats now = stats.get();
    return new AttributeList(
        Arrays.stream(names)
            .filter(ATTRIBUTES::containsKey)
            .map(each -> new Attribute(each, requireNonNull(ATTRIBUTES.get(each)).applyAsLong(now)))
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
        ATTRIBUTES.keySet().stream()
            .map(each -> new MBeanAttributeInfo(each, "long", each, true, false, false))
            .toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(
        Stats.class.getName(), "The statistics of a Varve store", infos, null, null, null);
  }
}
