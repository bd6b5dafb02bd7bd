//! The orbit of a camera about a changing up.
