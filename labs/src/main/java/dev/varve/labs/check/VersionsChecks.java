package dev.varve.labs.check;

import static java.util.Objects.requireNonNull;

import dev.varve.labs.api.VersionsLab;
import dev.varve.labs.api.VersionsLab.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Judges a compaction by its readers alone. None of them may notice it, and a version is needless
 * if none would notice that it is gone.
 */
public final class VersionsChecks {
  public static final List<Check> ALL =
      List.of(
          check("a get sees the newest value", Cases.PUTS, VersionsChecks::sameAnswers),
          check("a snapshot sees what it saw", Cases.SNAPSHOTS, VersionsChecks::sameAnswers),
          check("a deleted key stays deleted", Cases.DELETES, VersionsChecks::sameAnswers),
          check("no value is kept needlessly", Cases.SNAPSHOTS, VersionsChecks::nothingNeedless),
          check("no tombstone is kept needlessly", Cases.DELETES, VersionsChecks::nothingNeedless));

  private static final List<String> KEYS = Words.ALL.subList(0, 3);
  private static final long NOW = Long.MAX_VALUE;
  private static final String OLD_VALUE = "the old value below";

  /** Each kind of case has all that the one before it has. */
  private enum Cases {
    PUTS,
    SNAPSHOTS,
    DELETES
  }

  /**
   * A case is one list of versions, snapshots and keys below, so that any of them can be left out.
   */
  private record Input(List<Version> versions, List<Long> snapshots, List<String> below) {
    static Input of(List<Object> facts) {
      return new Input(
          all(facts, Version.class)
              .sorted(
                  Comparator.comparing(Version::key)
                      .thenComparingLong(version -> -version.sequence()))
              .toList(),
          all(facts, Long.class).distinct().sorted().toList(),
          all(facts, String.class).distinct().sorted().toList());
    }

    private static <T> Stream<T> all(List<Object> facts, Class<T> kind) {
      return facts.stream().filter(kind::isInstance).map(kind::cast);
    }

    /** What a reader gets if the compaction's output is {@code kept}. */
    String read(List<Version> kept, String key, long sequence) {
      return kept.stream()
          .filter(version -> version.key().equals(key) && version.sequence() <= sequence)
          .findFirst()
          .map(version -> version.isTombstone() ? "nothing" : requireNonNull(version.value()))
          .orElse(below.contains(key) ? OLD_VALUE : "nothing");
    }

    /** Describes the first reader who can tell {@code kept} from the input. */
    Optional<String> changeSeen(List<Version> kept) {
      for (long sequence : Stream.concat(Stream.of(NOW), snapshots.stream()).toList()) {
        for (String key : KEYS) {
          String before = read(versions, key, sequence);
          String after = read(kept, key, sequence);
          if (!before.equals(after)) {
            return Optional.of(
                Trial.format(
                    "%s of %s found %s before the compaction, and finds %s after it.",
                    sequence == NOW ? "A get" : "At snapshot " + sequence + ", a get",
                    key,
                    before,
                    after));
          }
        }
      }
      return Optional.empty();
    }

    String describe() {
      return "Versions:     "
          + versions
          + "\nSnapshots:    "
          + snapshots
          + "\nMay be below: "
          + below;
    }
  }

  private interface Rule {
    void check(Input input, List<Version> kept);
  }

  private VersionsChecks() {}

  private static Check check(String name, Cases cases, Rule rule) {
    return new Check(
        name,
        trial ->
            trial.forAll(
                25,
                size -> facts(trial.random(), size, cases),
                facts -> Input.of(facts).describe(),
                facts -> {
                  Input input = Input.of(facts);
                  List<Version> kept =
                      trial
                          .fresh(VersionsLab.class)
                          .keep(
                              new ArrayList<>(input.versions),
                              new ArrayList<>(input.snapshots),
                              input.below::contains);
                  trial.step(() -> "Kept:         " + Trial.show(kept));
                  Mistake.unless(
                      input.versions.stream().filter(kept::contains).toList().equals(kept),
                      "The output must be some of the input's versions, each once and in their order.");
                  rule.check(input, kept);
                }));
  }

  private static List<Object> facts(Random random, int writes, Cases cases) {
    List<Object> facts = new ArrayList<>();
    for (long sequence = 1; sequence <= writes; sequence++) {
      String key = Words.copy(KEYS.get(random.nextInt(KEYS.size())));
      boolean deletes = cases == Cases.DELETES && random.nextBoolean();
      facts.add(new Version(key, sequence, deletes ? null : "v" + sequence));
      if (cases != Cases.PUTS && random.nextInt(3) == 0) {
        facts.add(sequence - random.nextInt(2));
      }
    }
    KEYS.stream().filter(key -> random.nextBoolean()).forEach(facts::add);
    return facts;
  }

  private static void sameAnswers(Input input, List<Version> kept) {
    Optional<String> change = input.changeSeen(kept);
    if (change.isPresent()) {
      throw new Mistake("A reader notices the compaction. %s", change.get());
    }
  }

  private static void nothingNeedless(Input input, List<Version> kept) {
    sameAnswers(input, kept);
    for (Version version : kept) {
      Mistake.unless(
          input
              .changeSeen(kept.stream().filter(other -> !other.equals(version)).toList())
              .isPresent(),
          "Every reader would get the same answers without %s: %s",
          version,
          version.isTombstone() ? "it hides no value from any of them." : "none of them sees it.");
    }
  }
}
