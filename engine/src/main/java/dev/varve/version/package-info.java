/**
 * The tree: {@link dev.varve.version.Version} describes it at one moment, and {@link
 * dev.varve.version.VersionSet} owns it and changes it by edits.
 */
@NullMarked
package dev.varve.version;

import org.jspecify.annotations.NullMarked;
