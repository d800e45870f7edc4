package dev.varve.base;

/** What an entry says about its key. The code is stored, in three bits; 4 to 7 are free. */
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
  DELETE_RANGE(3);

  private final int code;

  ValueType(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  public static ValueType of(int code) {
    return switch (code) {
      case 0 -> DELETE;
      case 1 -> PUT;
      case 2 -> EXPIRING_PUT;
      case 3 -> DELETE_RANGE;
      default -> throw new MalformedException("an entry has the unknown type " + code);
    };
  }
}
