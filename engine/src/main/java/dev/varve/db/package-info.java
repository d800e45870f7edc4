/**
 * The open store. {@link dev.varve.db.Db} puts it together; a read starts at {@link
 * dev.varve.db.KeyspaceReader}, and a write at {@link dev.varve.db.NamedKeyspace}.
 */
@NullMarked
package dev.varve.db;

import org.jspecify.annotations.NullMarked;
