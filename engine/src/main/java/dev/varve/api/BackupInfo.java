package dev.varve.api;

import java.time.Instant;

/**
 * One backup in a repository.
 *
 * @param id counts the repository's backups from 1
 * @param time when it was made
 * @param store the directory of the store that it was made from
 * @param files how many files a restore copies
 * @param bytes their size
 * @param copiedBytes the part of that which was not in the repository before
 */
public record BackupInfo(
    long id, Instant time, String store, int files, long bytes, long copiedBytes) {}
