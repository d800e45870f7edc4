package dev.varve.kafka;

import java.util.Set;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Skips the cases of Kafka's own suites that assert on its internals. docs/kafka-streams.md lists
 * them.
 */
public final class KafkaSuite implements ExecutionCondition {
  private static final Set<String> SKIPPED =
      Set.of(
          // They look for one of Kafka's own log messages.
          "shouldNotThrowInvalidRangeExceptionWithFromLargerThanTo",
          "shouldNotThrowInvalidRangeExceptionWithNegativeFromKey",
          "shouldNotThrowInvalidReverseRangeExceptionWithFromLargerThanTo",
          "shouldNotThrowInvalidReverseRangeExceptionWithNegativeFromKey",
          // They rely on segments that open only when they are reached.
          "AbstractSessionBytesStoreTest.shouldRestore",
          "AbstractWindowBytesStoreTest.shouldNotThrowConcurrentModificationException");

  public KafkaSuite() {}

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return context
            .getTestMethod()
            .filter(
                method ->
                    SKIPPED.contains(method.getName())
                        || SKIPPED.contains(
                            method.getDeclaringClass().getSimpleName() + "." + method.getName()))
            .isPresent()
        ? ConditionEvaluationResult.disabled("it asserts on Kafka's internals")
        : ConditionEvaluationResult.enabled("");
  }
}
