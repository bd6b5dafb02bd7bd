//! Each fast path against the plain one.
