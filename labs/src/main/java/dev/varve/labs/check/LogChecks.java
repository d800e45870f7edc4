package dev.varve.labs.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.varve.labs.api.LogLab;
import dev.varve.labs.api.LogLab.DamagedLogException;
import dev.varve.labs.check.CrashingFile.Crash;
import dev.varve.labs.check.CrashingFile.Moment;
import dev.varve.util.Printable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Crashes a log at every operation and every byte, and flips every bit of it. The format is the
 * student's. A record is a string here, with one character for each byte.
 */
public final class LogChecks {
  public static final List<Check> ALL =
      List.of(
          new Check("records come back", LogChecks::roundTrip),
          new Check(
              "an acknowledged record survives",
              trial -> forAll(trial, 3, records -> acknowledged(trial, records))),
          new Check(
              "a crash at every operation", trial -> crashes(trial, Moment::cleanCrashes, false)),
          new Check("a torn tail is dropped", trial -> crashes(trial, Moment::tornCrashes, false)),
          new Check(
              "the log goes on after a crash", trial -> crashes(trial, Moment::tornCrashes, true)),
          new Check("damage is reported", LogChecks::damage));

  private static final List<String> RECORDS =
      List.of("ant", "bee", "koala", "", "\0\0\0\0", "\n\u00ff");
  private static final String NEXT = "yak";

  private LogChecks() {}

  private static void roundTrip(Trial trial) throws Exception {
    Trial.Property<String> property =
        records -> {
          CrashingFile file = appendAll(trial, new CrashingFile(new byte[0]), records);
          expect(
              recover(trial, file, () -> "There was no crash."),
              records,
              "Every record must come back, in order.");
        };
    forAll(trial, 4, property);
    for (int length : new int[] {200, 70_000}) {
      trial.given(() -> Trial.format("A record of %,d bytes was appended.", length));
      property.check(List.of("x".repeat(length)));
    }
  }

  private static void acknowledged(Trial trial, List<String> records) throws Exception {
    CrashingFile file = appendAll(trial, new CrashingFile(new byte[0]), records);
    for (Crash crash : file.now("the last append had returned").cleanCrashes()) {
      expect(
          recover(trial, new CrashingFile(crash.bytes()), crash.story()),
          records,
          "An append may return only once its whole record is on the drive.");
    }
  }

  /** The last record is the one in flight, since shorter lists cover a crash in the others. */
  private static void crashes(Trial trial, Function<Moment, List<Crash>> crashesAt, boolean goOn)
      throws Exception {
    forAll(
        trial,
        3,
        records -> {
          if (records.isEmpty()) {
            return;
          }
          List<String> acknowledged = records.subList(0, records.size() - 1);
          CrashingFile file = appendAll(trial, new CrashingFile(new byte[0]), acknowledged);
          file.takeMoments();
          appendAll(trial, file, records.subList(acknowledged.size(), records.size()));
          List<Moment> moments = file.takeMoments();
          Mistake.unless(!moments.isEmpty(), "It did nothing to the file.");
          for (Moment moment : moments) {
            for (Crash crash : crashesAt.apply(moment)) {
              Supplier<String> story =
                  () -> "The last append never returned. " + crash.story().get();
              CrashingFile recovered = new CrashingFile(crash.bytes());
              List<String> found = recover(trial, recovered, story);
              if (!found.equals(records)) {
                expect(
                    found,
                    acknowledged,
                    "The record in flight may come back whole or not at all, and all before it must. Can a part of it, or zeros, pass your checksums?");
              }
              if (goOn) {
                goOn(trial, recovered, found, story);
              }
            }
          }
        });
  }

  private static void goOn(
      Trial trial, CrashingFile file, List<String> recovered, Supplier<String> story)
      throws Exception {
    for (Moment moment : file.takeMoments()) {
      for (Crash crash : moment.cleanCrashes()) {
        expect(
            recover(
                trial,
                new CrashingFile(crash.bytes()),
                () -> story.get() + "\nThe recovery crashed too. " + crash.story().get()),
            recovered,
            "A recovery must be safe to interrupt.");
      }
    }
    appendAll(trial, file, List.of(NEXT));
    expect(
        recover(
            trial,
            file,
            () ->
                story.get()
                    + "\nThe log was recovered, and \""
                    + NEXT
                    + "\" was appended. Was the torn tail still in front of it?"),
        Stream.concat(recovered.stream(), Stream.of(NEXT)).toList(),
        "A recovery must cut the torn tail off.");
  }

  private static void damage(Trial trial) throws Exception {
    forAll(trial, 3, records -> flipBits(trial, records, 1));
    // Among this many checksums, each byte is 0 in some, and then looks like a torn one.
    for (int i = 0; i < 2000; i++) {
      List<String> records = List.of("r" + trial.random().nextInt(1_000_000), "bee");
      trial.given(() -> describe(records));
      flipBits(trial, records, 9);
    }
  }

  private static String describe(List<String> records) {
    return "These records were appended to an empty log: " + show(records);
  }

  private static void flipBits(Trial trial, List<String> records, int bitsApart) throws Exception {
    CrashingFile file = new CrashingFile(new byte[0]);
    List<Integer> starts = new ArrayList<>();
    for (String record : records) {
      starts.add(file.readAll().length);
      appendAll(trial, file, List.of(record));
    }
    byte[] whole = file.readAll();
    expect(
        recover(trial, file, () -> "There was no damage."),
        records,
        "Every record must come back, in order.");
    for (int bit = 0; bit < 8 * whole.length; bit += bitsApart) {
      int offset = bit / 8;
      int mask = 1 << (bit % 8);
      int number = (int) starts.stream().filter(start -> start <= offset).count();
      trial.step(
          () ->
              Trial.format(
                  "Later the drive flipped the bit 0x%02X in byte %d of record %d, counting its header from byte 0.%nrecover",
                  mask, offset - starts.get(number - 1), number));
      byte[] damaged = whole.clone();
      damaged[offset] ^= (byte) mask;
      CrashingFile damagedFile = new CrashingFile(damaged);
      try {
        List<String> found = texts(trial.fresh(LogLab.class).recover(damagedFile));
        // Damage to the last record can look just like a torn tail.
        Mistake.unless(
            found.equals(records)
                || (number == records.size() && found.equals(records.subList(0, number - 1))),
            "It returned %s. %s",
            show(found),
            found.size() < records.size()
                ? "A later record follows, so this is no torn tail: it is damage, and an acknowledged record is lost. Throw DamagedLogException."
                : "That was never appended. Does a checksum cover this byte?");
      } catch (DamagedLogException right) {
        Mistake.unless(
            Arrays.equals(damagedFile.readAll(), damaged),
            "It reported the damage, but changed the file. Leave a damaged log as it is, so that someone can salvage it.");
      }
    }
  }

  private static void forAll(Trial trial, int mostRecords, Trial.Property<String> property)
      throws Exception {
    trial.forAll(
        mostRecords,
        size -> trial.random().ints(size, 0, RECORDS.size()).mapToObj(RECORDS::get).toList(),
        LogChecks::describe,
        property);
  }

  private static CrashingFile appendAll(Trial trial, CrashingFile file, List<String> records)
      throws Exception {
    LogLab log = trial.fresh(LogLab.class);
    for (String record : records) {
      trial.step(() -> "append of " + quoted(record));
      log.append(file, record.getBytes(ISO_8859_1));
    }
    return file;
  }

  private static List<String> recover(Trial trial, CrashingFile file, Supplier<String> story)
      throws Exception {
    byte[] bytes = file.readAll();
    trial.step(() -> story.get() + "\nrecover, from " + hex(bytes));
    try {
      return texts(trial.fresh(LogLab.class).recover(file));
    } catch (DamagedLogException e) {
      throw new Mistake(
          "It threw DamagedLogException (%s), but the drive has damaged nothing. The store would refuse to open.",
          e.getMessage());
    }
  }

  private static void expect(List<String> found, List<String> expected, String rule) {
    if (!found.equals(expected)) {
      throw new Mistake("It returned %s in place of %s. %s", show(found), show(expected), rule);
    }
  }

  private static List<String> texts(List<byte[]> records) {
    return records.stream().map(record -> new String(record, ISO_8859_1)).toList();
  }

  private static String show(List<String> records) {
    return Trial.show(records.stream().map(LogChecks::quoted).toList());
  }

  private static String quoted(String record) {
    return Printable.quoted(record.getBytes(ISO_8859_1));
  }

  private static String hex(byte[] bytes) {
    return bytes.length == 0 || bytes.length > 64
        ? Trial.format("a file of %,d bytes", bytes.length)
        : "the bytes " + HexFormat.ofDelimiter(" ").formatHex(bytes);
  }
}
