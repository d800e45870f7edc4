package dev.varve.api;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One backup in a repository.
 *
 * @param id counts the repository's backups from 1
 * @param time when it was made
 * @param store the directory of the store that it was made from
 * @param storeId that store's random identity, which tells it from others with the same directory.
 *     Null if no version since 0.3.0 had written to the store, or if an older one made the backup
 * @param files how many files a restore copies
 * @param bytes their size
 * @param copiedBytes the part of that which was not in the repository before
 */
public record BackupInfo(
    long id,
    Instant time,
    String store,
    @Nullable UUID storeId,
    int files,
    long bytes,
    long copiedBytes) {}
