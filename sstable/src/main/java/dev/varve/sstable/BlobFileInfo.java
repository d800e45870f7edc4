package dev.varve.sstable;

/**
 * What a table says of a blob file that it refers to.
 *
 * @param bytes the size of the whole file
 */
public record BlobFileInfo(long number, long bytes, CompressionType compression) {}
