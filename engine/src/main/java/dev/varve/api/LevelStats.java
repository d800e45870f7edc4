package dev.varve.api;

/**
 * The size of one level.
 *
 * @param level its number
 * @param runs its sorted runs: one for each table in level 0, and one in all for any other level
 * @param tables its tables
 * @param bytes the size of its files
 */
public record LevelStats(int level, int runs, int tables, long bytes) {}
