/** A store's directory, and the manifest that says which of the files in it make up the store. */
@NullMarked
package dev.varve.manifest;

import org.jspecify.annotations.NullMarked;
