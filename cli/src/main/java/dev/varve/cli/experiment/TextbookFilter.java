package dev.varve.cli.experiment;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.UserError;
import dev.varve.filter.BloomFilter;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/** A textbook Bloom filter that remembers its words, so that it can tell when it is wrong. */
public final class TextbookFilter {
  /** Words that nobody is likely to have added. */
  public static final List<String> ABSENT_WORDS =
      LongStream.range(10_000, 20_000).mapToObj(KeyGenerator::key).toList();

  private static final int MAX_BITS = 4096;
  private static final int MAX_HASHES = 16;
  private static final int MAX_WORDS = 10_000;

  /** What the filter says of a word, and whether that is right. */
  public enum Answer {
    NO("no"),
    PRESENT("maybe, and it is there"),
    FALSE_POSITIVE("maybe, a false positive");

    private final String words;

    Answer(String words) {
      this.words = words;
    }

    public String words() {
      return words;
    }
  }

  private final BloomFilter filter;
  private final Set<String> words = new HashSet<>();

  public TextbookFilter(int bits, int hashes) {
    UserError.check(bits >= 1 && bits <= MAX_BITS, "the bits must be from 1 to " + MAX_BITS);
    UserError.check(
        hashes >= 1 && hashes <= MAX_HASHES, "the hashes must be from 1 to " + MAX_HASHES);
    filter = BloomFilter.of(bits, hashes);
  }

  public void add(String word) {
    UserError.check(
        words.size() < MAX_WORDS || words.contains(word),
        "this filter takes at most " + MAX_WORDS + " words");
    words.add(word);
    filter.add(word);
  }

  public Answer ask(String word) {
    if (!filter.mightContain(word)) {
      return Answer.NO;
    }
    return words.contains(word) ? Answer.PRESENT : Answer.FALSE_POSITIVE;
  }

  public List<Long> positions(String word) {
    return Arrays.stream(filter.positions(word)).boxed().toList();
  }

  /** As ones and zeros. */
  public String bits() {
    return filter.toBitString();
  }

  public boolean has(String word) {
    return words.contains(word);
  }

  public int size() {
    return words.size();
  }

  /** The share of {@link #ABSENT_WORDS} that the filter accepts. */
  public double measuredRate() {
    return ABSENT_WORDS.stream().filter(word -> ask(word) == Answer.FALSE_POSITIVE).count()
        / (double) Math.max(1, ABSENT_WORDS.stream().filter(word -> !has(word)).count());
  }

  /** The textbook's (1 - e^(-kn/m))^k. */
  public double predictedRate() {
    return Math.pow(
        -Math.expm1(-(double) filter.hashes() * words.size() / filter.bits()), filter.hashes());
  }

  public ObjectNode toJson(List<String> asked) {
    return Json.object()
        .put("bits", bits())
        .put("words", size())
        .put("measuredRate", measuredRate())
        .put("predictedRate", predictedRate())
        .set(
            "asked",
            Json.array(
                asked,
                word ->
                    Json.object()
                        .put("word", word)
                        .put("answer", ask(word).name())
                        .set("positions", Json.numbers(positions(word)))));
  }
}
