package dev.varve.labs.check;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The keys of small cases. */
final class Words {
  static final List<String> ALL =
      List.of(
          "ant bee crab deer eel fox goat hare ibis jay koala lynx mole newt otter puma quail robin seal toad"
              .split(" ", -1));

  /** Less and greater than every word. */
  static final String FIRST = "a";

  static final String LAST = "z";

  private Words() {}

  /** This many different words, in order. */
  static List<String> some(Random random, int count) {
    List<String> shuffled = new ArrayList<>(ALL);
    Collections.shuffle(shuffled, random);
    return shuffled.stream().limit(count).sorted().toList();
  }

  /** An equal string that is another object, as one read from a disk is, so that == fails. */
  static String copy(String word) {
    return String.valueOf(word.toCharArray());
  }

  /** Keys that ascend with their number. */
  static String numbered(int number) {
    return "key-" + Integer.toString(10_000_000 + number).substring(1);
  }
}
