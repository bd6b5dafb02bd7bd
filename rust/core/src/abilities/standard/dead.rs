//! Being dead. Only a script starts it or stops it.

use super::{Standard, helpless};

pub(super) const ABILITY: Standard =
    Standard { rule: |_| helpless::rule("dead", 100, "false", ""), ..helpless::BEHAVIOUR };
