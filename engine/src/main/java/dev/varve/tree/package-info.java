/** What a store consists of: immutable descriptions of it, and the few owners that replace them. */
@NullMarked
package dev.varve.tree;

import org.jspecify.annotations.NullMarked;
