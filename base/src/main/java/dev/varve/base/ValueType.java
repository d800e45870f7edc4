package dev.varve.base;

/** What an entry says about its key. A table stores the code in three bits. */
public enum ValueType {
  /** A tombstone: it hides every older version. */
  DELETE(0),
  PUT(1),
  /** A put whose stored value starts with its {@linkplain Deadlines deadline}. */
  EXPIRING_PUT(2),
  /**
   * A range deletion in a batch, with the start of the range as its key and the end as its value.
   * In a memtable or table it is a {@link RangeTombstone} instead.
   */
  DELETE_RANGE(3),
  /** A merge operand that adds to a counter: see {@link MergeOperand}. */
  ADD(4),
  /** A merge operand that makes the value longer. */
  APPEND(5),
  /** Only in a table: a put whose stored value is its deadline and a {@link BlobReference}. */
  BLOB_REFERENCE(6),
  /** Never in a batch: what the operands under it amount to. See {@link ValueSummary}. */
  SUMMARY(7),
  /** Only in a log: a put of a large value, stored as its deadline and then as a blob. */
  LOGGED_BLOB(8);

  private final int code;

  ValueType(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  /** Whether the value needs the versions under this one, which every other type hides. */
  public boolean isOperand() {
    return this == ADD || this == APPEND || this == SUMMARY;
  }

  /** How much of the stored value is the deadline. */
  public int deadlineBytes() {
    return this == EXPIRING_PUT || this == BLOB_REFERENCE || this == LOGGED_BLOB
        ? Deadlines.BYTES
        : 0;
  }

  /** Whether it is a put that holds its value as it is. */
  public boolean isInlinePut() {
    return this == PUT || this == EXPIRING_PUT;
  }

  /** Whether a stored value of this type can be so long. */
  public boolean allowsLength(int valueLength) {
    return switch (this) {
      case DELETE, PUT, DELETE_RANGE -> true;
      case EXPIRING_PUT -> valueLength >= Deadlines.BYTES;
      case BLOB_REFERENCE -> valueLength == BlobReference.STORED_BYTES;
      case LOGGED_BLOB -> valueLength >= Deadlines.BYTES + Integer.BYTES;
      case ADD -> valueLength == MergeOperand.HEADER_BYTES + Long.BYTES;
      case APPEND -> valueLength >= MergeOperand.HEADER_BYTES;
      case SUMMARY ->
          valueLength >= ValueSummary.HEAD_AT && valueLength <= ValueSummary.HEAD_AT + Long.BYTES;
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
      case 6 -> BLOB_REFERENCE;
      case 7 -> SUMMARY;
      case 8 -> LOGGED_BLOB;
      default -> throw new MalformedException("an entry has the unknown type " + code);
    };
  }
}
