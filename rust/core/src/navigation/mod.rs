//! Bakes a navigation mesh under any gravity.
