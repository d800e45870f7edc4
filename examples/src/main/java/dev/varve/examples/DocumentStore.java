package dev.varve.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.Varve;
import dev.varve.api.Codec;
import dev.varve.api.Codecs;
import dev.varve.api.Cursor;
import dev.varve.api.Ingestion;
import dev.varve.api.Snapshot;
import dev.varve.api.Tuple;
import dev.varve.api.TupleCodec;
import dev.varve.api.TypedKeyspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A store of documents with secondary indexes on some fields. It loads lines of a name, a tab and a
 * flat JSON object, such as Debian's package index, and finds the documents that have given fields:
 *
 * <pre>DocumentStore data packages.tsv Section=java Architecture=all</pre>
 */
public final class DocumentStore {
  /** Field, value, name: so the names with one value of a field are a sorted range. */
  private static final TupleCodec INDEX_KEY =
      Codecs.tuple(Codecs.STRING, Codecs.STRING, Codecs.STRING);

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Codec<Map<String, String>> DOCUMENT =
      Codecs.of(
          document -> JSON.valueToTree(document).toString().getBytes(UTF_8), DocumentStore::parse);

  private static final Set<String> INDEXED =
      Set.of("Section", "Priority", "Architecture", "Maintainer");
  private static final byte[] NOTHING = {};

  private final Varve db;
  private final TypedKeyspace<String, Map<String, String>> documents;
  private final TypedKeyspace<Tuple, byte[]> index;
  private final TypedKeyspace<String, Long> edits;

  public DocumentStore(Varve db) {
    this.db = db;
    this.documents = db.keyspace("documents").typed(Codecs.STRING, DOCUMENT);
    this.index = db.keyspace("index").typed(INDEX_KEY, Codecs.BYTES);
    this.edits = db.keyspace("edits").typed(Codecs.STRING, Codecs.LONG);
  }

  /** Fills an empty store, all at once or not at all. */
  public void load(Map<String, Map<String, String>> all) {
    try (Ingestion load = db.ingest()) {
      all.forEach(
          (name, document) -> {
            documents.in(load).put(name, document);
            indexKeys(name, document).forEach(key -> index.in(load).put(key, NOTHING));
          });
      load.commit();
    }
  }

  /** Changes one field. The document, its index entries and its count of edits change together. */
  public void set(String name, String field, String value) {
    db.transact(
        tx -> {
          Map<String, String> document =
              new TreeMap<>(Objects.requireNonNullElse(documents.in(tx).get(name), Map.of()));
          indexKeys(name, document).forEach(index.in(tx)::delete);
          document.put(field, value);
          indexKeys(name, document).forEach(key -> index.in(tx).put(key, NOTHING));
          documents.in(tx).put(name, document);
          edits.in(tx).add(name, 1);
          return document;
        });
  }

  private static List<Tuple> indexKeys(String name, Map<String, String> document) {
    return document.entrySet().stream()
        .filter(field -> INDEXED.contains(field.getKey()))
        .map(field -> Tuple.of(field.getKey(), field.getValue(), name))
        .toList();
  }

  /**
   * The names of the documents that have both values. Each of two cursors jumps to the name that
   * the other is on, so a long list costs little beside a short one.
   */
  public List<String> find(String field, String value, String otherField, String otherValue) {
    if (!INDEXED.contains(field) || !INDEXED.contains(otherField)) {
      throw new IllegalArgumentException("only these fields have an index: " + INDEXED);
    }
    List<String> names = new ArrayList<>();
    try (Snapshot now = db.snapshot();
        Cursor one = index.in(now).cursor(INDEX_KEY.prefix(field, value));
        Cursor other = index.in(now).cursor(INDEX_KEY.prefix(otherField, otherValue))) {
      one.seekFirst();
      while (one.isValid()
          && other.seek(INDEX_KEY.encode(Tuple.of(otherField, otherValue, nameAt(one))))) {
        if (nameAt(one).equals(nameAt(other))) {
          names.add(nameAt(one));
          one.next();
        } else {
          one.seek(INDEX_KEY.encode(Tuple.of(field, value, nameAt(other))));
        }
      }
    }
    return names;
  }

  private static String nameAt(Cursor entry) {
    return INDEX_KEY.decode(entry.key()).get(2, String.class);
  }

  private static Map<String, String> parse(byte[] json) {
    try {
      return JSON.readerForMapOf(String.class).readValue(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void main(String[] args) throws IOException {
    if (args.length != 4) {
      throw new IllegalArgumentException("usage: DIRECTORY FILE FIELD=VALUE FIELD=VALUE");
    }
    try (Varve db = Varve.open(Path.of(args[0]));
        Stream<String> lines = Files.lines(Path.of(args[1]))) {
      DocumentStore store = new DocumentStore(db);
      if (store.documents.ceiling("") == null) {
        store.load(
            lines
                .map(line -> line.split("\t", 2))
                .collect(
                    Collectors.toMap(
                        parts -> parts[0],
                        parts -> parse(parts[1].getBytes(UTF_8)),
                        (earlier, later) -> later)));
      }
      String[] one = args[2].split("=", 2);
      String[] other = args[3].split("=", 2);
      store.find(one[0], one[1], other[0], other[1]).forEach(System.out::println);
    }
  }
}
