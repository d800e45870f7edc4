package dev.varve.sstable.blob;

import dev.varve.sstable.block.CompressionType;

/**
 * What a table says of a blob file that it refers to.
 *
 * @param bytes the size of the whole file
 * @param contentBytes the part of that which is blobs, or other writes of a log, and not framing
 */
public record BlobFileInfo(
    long number, long bytes, long contentBytes, CompressionType compression) {}
