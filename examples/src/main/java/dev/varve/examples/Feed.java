package dev.varve.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.filter.BloomFilter;
import dev.varve.filter.Filter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * A feed that leaves out what a reader has seen. The reader's history is a small filter, kept with
 * their profile. Nothing confirms a "maybe": skipping one unseen post in a hundred does no harm.
 */
public final class Feed {
  private Feed() {}

  private static String postId(int number) {
    return UUID.nameUUIDFromBytes(Integer.toString(number).getBytes(UTF_8)).toString();
  }

  public static void main(String[] args) throws IOException {
    BloomFilter history = BloomFilter.forKeys(5_000, 0.01);
    IntStream.range(0, 5_000).mapToObj(Feed::postId).forEach(history::add);
    ByteArrayOutputStream profile = new ByteArrayOutputStream();
    history.writeTo(profile);

    Filter seen = Filter.readFrom(new ByteArrayInputStream(profile.toByteArray()));
    int[] shown =
        IntStream.range(0, 15_000).filter(post -> !seen.mightContain(postId(post))).toArray();
    long repeats = Arrays.stream(shown).filter(post -> post < 5_000).count();

    System.out.println(
        shown.length + " of 10000 unseen posts shown, and " + repeats + " seen ones");
    System.out.println(
        "the filter saved "
            + (5_000 * 16 - profile.size())
            + " of the "
            + 5_000 * 16
            + " bytes that the ids take");
  }
}
