package dev.varve.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.WithRetentionPeriod;

/**
 * Window and session stores that tell Kafka their retention, so that a full restore skips the
 * records that have expired. Kafka asks through an interface that version 4.3 lacks, and a class
 * that implements it cannot be loaded there. So {@link VarveStores} has the same stores without it.
 */
final class RetentionAwareStores {
  private RetentionAwareStores() {}

  static WindowStore<Bytes, byte[]> windowStore(
      SegmentedStore.Settings settings, long windowSizeMs, boolean retainDuplicates) {
    class Plain extends VarveWindowStore implements WithRetentionPeriod {
      Plain() {
        super(settings, windowSizeMs, retainDuplicates);
      }
    }
    class Timestamped extends Plain implements TimestampedBytesStore {}
    class WithHeaders extends Timestamped implements HeadersBytesStore {}
    return switch (settings.format()) {
      case PLAIN -> new Plain();
      case TIMESTAMPED -> new Timestamped();
      case HEADERS -> new WithHeaders();
    };
  }

  static SessionStore<Bytes, byte[]> sessionStore(SegmentedStore.Settings settings) {
    class Plain extends VarveSessionStore implements WithRetentionPeriod {
      Plain() {
        super(settings);
      }
    }
    class WithHeaders extends Plain implements HeadersBytesStore {}
    return settings.format() == DslStoreFormat.HEADERS ? new WithHeaders() : new Plain();
  }
}
