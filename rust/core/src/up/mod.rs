//! Which way is up, and turning to it.
