/** {@code varve bench peers}: the same work on Varve, RocksDB and LMDB. */
@NullMarked
package dev.varve.bench.peers;

import org.jspecify.annotations.NullMarked;
