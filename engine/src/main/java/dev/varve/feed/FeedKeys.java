package dev.varve.feed;

import dev.varve.api.Codecs;
import dev.varve.api.KeyRange;
import dev.varve.base.StoredKey;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The keys of this package. They follow the names in {@link StoredKey#NAMES_KEYSPACE}. */
final class FeedKeys {
  /** A standby's position. It sorts first, so that an ingestion can have it among its own keys. */
  static final byte[] APPLIED = {StoredKey.FEEDS, 'a'};

  static final KeyRange FEEDS = KeyRange.prefix(new byte[] {StoredKey.FEEDS, 'f'});

  private FeedKeys() {}

  static byte[] chunk(long sequence, int index) {
    return ByteBuffer.allocate(14)
        .put(StoredKey.FEEDS)
        .put((byte) 'c')
        .putLong(sequence)
        .putInt(index)
        .array();
  }

  static byte[] feed(String name) {
    byte[] text = Codecs.STRING.encode(name);
    return ByteBuffer.allocate(2 + text.length).put(FEEDS.start()).put(text).array();
  }

  static String nameIn(byte[] feedKey) {
    return Codecs.STRING.decode(Arrays.copyOfRange(feedKey, 2, feedKey.length));
  }

  static byte[] header(long sequence) {
    return ByteBuffer.allocate(10).put(StoredKey.FEEDS).put((byte) 'h').putLong(sequence).array();
  }

  /** The headers of the commits after this sequence number. */
  static KeyRange headersAfter(long sequence) {
    return KeyRange.between(header(sequence + 1), header(Long.MAX_VALUE));
  }
}
