package dev.varve.base;

/** What an entry says about its key. The code is stored, in three bits; 6 and 7 are free. */
public enum ValueType {
  /** A tombstone: it hides every older version. */
  DELETE(0),
  PUT(1),
  /** A put whose stored value starts with its {@linkplain Deadlines deadline}. */
  EXPIRING_PUT(2),
  /**
   * Only in a batch: its key is the start and its value the end. It becomes a {@link
   * RangeTombstone}.
   */
  DELETE_RANGE(3),
  /** A merge operand that adds to a counter: see {@link MergeContext}. */
  ADD(4),
  /** A merge operand that makes the value longer. */
  APPEND(5);

  private final int code;

  ValueType(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  /** Whether it changes the version under it, where every other type hides that. */
  public boolean isOperand() {
    return this == ADD || this == APPEND;
  }

  /** Whether a stored value of this type can be so long. */
  public boolean allowsLength(int valueLength) {
    return switch (this) {
      case DELETE, PUT, DELETE_RANGE -> true;
      case EXPIRING_PUT -> valueLength >= Deadlines.BYTES;
      case ADD -> valueLength == MergeContext.HEADER_BYTES + Long.BYTES;
      case APPEND -> valueLength >= MergeContext.HEADER_BYTES;
    };
  }

  public static ValueType of(int code) {
    return switch (code) {
      case 0 -> DELETE;
      case 1 -> PUT;
      case 2 -> EXPIRING_PUT;
      case 3 -> DELETE_RANGE;
      case 4 -> ADD;
      case 5 -> APPEND;
      default -> throw new MalformedException("an entry has the unknown type " + code);
    };
  }
}
