package dev.varve.cli.explore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Inspector;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.ScanExplanation;
import dev.varve.api.Snapshot;
import dev.varve.api.StoreAccess;
import dev.varve.api.StoreReader;
import dev.varve.base.StoredKey;
import dev.varve.cli.experiment.AbsentKeys;
import dev.varve.cli.experiment.CrashRecovery;
import dev.varve.cli.experiment.KeyAxis;
import dev.varve.cli.experiment.KeyGenerator;
import dev.varve.cli.experiment.TextbookFilter;
import dev.varve.cli.experiment.TracedLookup;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.cli.store.DirectoryTarget;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.ScratchStore;
import dev.varve.cli.store.Target;
import dev.varve.util.Printable;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the page can ask for. One action runs at a time, as a scratch store is for one thread. Only
 * the pulse does not wait.
 */
final class Explorer {
  private static final int MAX_FILL = 20_000;

  /** Enough that a filter of 20 bits per key lets a few through. */
  private static final int COMPARED_KEYS = 50_000;

  /** A user's store may have to go to the disk for each. */
  private static final int COMPARED_KEYS_ON_DISK = 1000;

  private static final int SHOWN_ABSENT_WORDS = 60;

  private static final int LABEL_LENGTH = 500;

  /** An open page sends a pulse more often than this. */
  private static final long UNWATCHED_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final PageTypes types = new PageTypes();
  private final Target target;
  private final KeyGenerator generator;
  private final Overview overview;
  private final @Nullable Follower follower;
  private final @Nullable Course course;
  private final ReentrantLock lock = new ReentrantLock();
  private int falsePositivesFound;

  /** Counts the changes, so that a page can tell that it is behind. */
  private final AtomicLong revision = new AtomicLong();

  private final AtomicLong filled = new AtomicLong();
  private volatile long toFill;
  private volatile long askedNanos = System.nanoTime();

  /** A store that does not open is refused here, before there is a page. */
  Explorer(Target target, KeyGenerator generator) {
    this.target = target;
    this.generator = generator;
    this.follower = target instanceof DirectoryTarget directory ? new Follower(directory) : null;
    this.course = target instanceof ScratchStore scratch ? new Course(scratch, generator) : null;
    this.overview = new Overview(target, follower, types);
    store();
  }

  JsonNode act(String action, JsonNode request) {
    askedNanos = System.nanoTime();
    if (action.equals("pulse")) {
      return pulse(request.path("follow").asBoolean());
    }
    lock.lock();
    try {
      if (follower != null) {
        follower.reopen(this::redraw);
      }
      return switch (action) {
        case "state" -> state();
        case "types" -> {
          types.choose(request);
          redraw();
          yield state();
        }
        case "get" -> get(request);
        case "scan" -> scan(request);
        case "false-positive" ->
            Json.object()
                .put(
                    "key",
                    types.show(request, absentKeys(request).falsePositive(falsePositivesFound++)));
        case "compare" -> compare(request);
        case "table" ->
            TableDetail.of(
                target,
                types.labels(store()),
                request,
                request.hasNonNull("key") ? storedKey(request) : null);
        case "axis" ->
            overview.keysBetween(request.path("from").asDouble(), request.path("to").asDouble());
        case "browse" -> Listing.page(reader(request), types, request);
        case "value" ->
            Listing.value(
                reader(request).get(types.key(request)), types.of(request).value(), request);
        case "bloom" -> bloom(request);
        case "lesson" -> Course.lesson(request.path("name").asText());
        default -> change(action, request);
      };
    } finally {
      askedNanos = System.nanoTime();
      lock.unlock();
    }
  }

  /** Lets go of a user's store while no page is open. Otherwise its old files would never go. */
  void releaseIfUnwatched() {
    if (follower != null && System.nanoTime() - askedNanos > UNWATCHED_NANOS && lock.tryLock()) {
      try {
        follower.release();
      } finally {
        lock.unlock();
      }
    }
  }

  private void redraw() {
    revision.incrementAndGet();
    overview.redraw();
  }

  private JsonNode pulse(boolean follow) {
    if (follower != null && lock.tryLock()) {
      try {
        follower.reopen(this::redraw);
        follower.look(follow, this::redraw);
      } finally {
        askedNanos = System.nanoTime();
        lock.unlock();
      }
    }
    return Json.object()
        .put("revision", revision.get())
        .put("old", follower != null && follower.isBehind())
        .put("filled", filled.get())
        .put("toFill", toFill);
  }

  private ObjectNode state() {
    return overview
        .toJson()
        .put("revision", revision.get())
        .put("changes", follower == null ? revision.get() : follower.changes())
        .set("course", course == null ? null : course.progress());
  }

  private JsonNode change(String action, JsonNode request) {
    if (!(target instanceof ScratchStore scratch) || course == null) {
      throw new UserError("this store is open read-only");
    }
    revision.incrementAndGet();
    ObjectNode extra = Json.object();
    switch (action) {
      case "put" -> keyspace(request).put(types.key(request), types.value(request));
      case "put-large" ->
          keyspace(request)
              .put(types.key(request), large(types.value(request), scratch.memtableBytes()));
      case "delete" -> keyspace(request).delete(types.key(request));
      case "delete-prefix" ->
          keyspace(request).deleteRange(KeyRange.prefix(types.prefix(request, "key")));
      case "fill" -> fill(request);
      case "flush" -> store().db().flush();
      case "step" -> scratch.step();
      case "compact" -> store().db().compact();
      case "snapshot" -> scratch.takeSnapshot();
      case "release" -> scratch.releaseSnapshot();
      case "refilter" ->
          scratch.refilter(
              request.path("bitsPerKey").asDouble(Double.NaN),
              request.path("ribbon").asBoolean(),
              request.path("prefixes").asBoolean(),
              request.path("ranges").asBoolean());
      case "crash" ->
          extra.set(
              "replay",
              CrashRecovery.afterCrash(
                      scratch,
                      request.path("torn").asBoolean() ? CrashRecovery.defaultTornWrite() : null)
                  .log()
                  .toJson());
      case "start-lesson" -> course.start(request.path("name").asText());
      case "run-step" -> course.runStep(request.path("step").asInt());
      default -> throw new UserError("there is no action " + ByteEncoding.quote(action));
    }
    return extra.setAll(state());
  }

  /** Filled up with dots to a size that goes into a blob file. */
  private static byte[] large(byte[] start, long memtableBytes) {
    byte[] value =
        Arrays.copyOf(
            start,
            (int) Math.max(start.length, Math.max(1000, Math.min(10_000, memtableBytes / 4))));
    Arrays.fill(value, start.length, value.length, (byte) '.');
    return value;
  }

  private void fill(JsonNode request) {
    long count = request.path("count").asLong();
    UserError.check(
        count >= 1 && count <= MAX_FILL, Screen.format("a fill is from 1 to %,d keys", MAX_FILL));
    filled.set(0);
    toFill = count;
    try {
      generator.fill(
          target,
          request.path("keyspace").asText(),
          KeyGenerator.Mode.valueOf(request.path("mode").asText("NEW")),
          count,
          filled);
    } finally {
      toFill = 0;
    }
  }

  private JsonNode get(JsonNode request) {
    byte[] key = types.key(request);
    TracedLookup traced =
        TracedLookup.of(
            store(),
            keyspace(request),
            reader(request),
            key,
            request.path("filters").asBoolean(true));
    byte[] value = traced.lookup().value();
    return traced
        .toJson()
        .put("key", types.of(request).key().label(key, LABEL_LENGTH))
        .put(
            "value",
            value == null
                ? null
                : types.of(request).value().label(value, Printable.SHORT_CHARACTERS))
        .put("position", position(request, key));
  }

  private JsonNode scan(JsonNode request) {
    byte[] prefix = types.prefix(request, "key");
    StoreReader reader =
        request.path("filters").asBoolean(true)
            ? reader(request)
            : reader(request).withoutFilters();
    ScanExplanation scan = reader.explain(KeyRange.prefix(prefix));
    return Json.object()
        .put(
            "key",
            types.of(request).key().isPlain()
                ? Printable.quoted(prefix, LABEL_LENGTH)
                : request.path("key").asText())
        .put("entries", scan.entries())
        .put("blocksRead", scan.blocksRead())
        .put("position", position(request, prefix))
        .set("steps", Json.array(scan.steps(), TracedLookup::toJson));
  }

  private double position(JsonNode request, byte[] key) {
    return new KeyAxis(store().inspector())
        .position(StoredKey.of(Inspector.idOf(keyspace(request)), key));
  }

  private JsonNode compare(JsonNode request) {
    long keys =
        store().inspector().tables().stream()
            .mapToLong(table -> table.properties().filterKeys())
            .sum();
    return Json.of(
            absentKeys(request).compare(follower == null ? COMPARED_KEYS : COMPARED_KEYS_ON_DISK))
        .put("bitsPerKey", 8.0 * store().db().stats().filterBytes() / Math.max(1, keys));
  }

  private AbsentKeys absentKeys(JsonNode request) {
    return new AbsentKeys(store(), keyspace(request));
  }

  /**
   * The page keeps the words, so each visitor has a filter of their own. It can ask for {@code
   * more} made-up ones.
   */
  private static JsonNode bloom(JsonNode request) {
    TextbookFilter filter =
        new TextbookFilter(request.path("bits").asInt(), request.path("hashes").asInt());
    request.path("words").forEach(word -> filter.add(word.asText()));
    List<String> more =
        LongStream.range(0, 10_000)
            .mapToObj(KeyGenerator::key)
            .filter(word -> !filter.has(word))
            .limit(Math.max(0, request.path("more").asInt()))
            .toList();
    more.forEach(filter::add);
    Stream<String> strangers =
        TextbookFilter.ABSENT_WORDS.stream()
            .filter(word -> !filter.has(word))
            .limit(SHOWN_ABSENT_WORDS);
    return filter
        .toJson(
            Stream.concat(
                    Stream.of(
                        more.isEmpty() ? request.path("ask").asText() : more.get(more.size() - 1)),
                    strangers)
                .toList())
        .set("added", Json.strings(more));
  }

  private OpenStore store() {
    return target.open(Target.Intent.READ);
  }

  private StoreAccess keyspace(JsonNode request) {
    return store().existing(request.path("keyspace").asText());
  }

  /** The page looks again after every change, which must not steer flushes and compactions. */
  private StoreReader reader(JsonNode request) {
    if (request.path("snapshot").asBoolean() && target instanceof ScratchStore scratch) {
      Snapshot then =
          scratch.snapshot().orElseThrow(() -> new UserError("there is no snapshot")).reader();
      return keyspace(request) instanceof Keyspace named ? then.keyspace(named) : then;
    }
    return store().inspector().quietly(keyspace(request), reader -> reader);
  }

  private byte[] storedKey(JsonNode request) {
    return StoredKey.of(
        Inspector.idOf(keyspace(request)),
        request.path("action").asText().equals("scan")
            ? types.prefix(request, "key")
            : types.key(request));
  }
}
