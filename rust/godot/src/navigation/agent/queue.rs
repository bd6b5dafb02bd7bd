//! Spreads a crowd's path searches over ticks, first come first served.

use std::cell::Cell;

/// How many searches each lane starts in one tick.
const SEARCHES_PER_TICK: u64 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    /// For an agent that has somewhere to walk meanwhile.
    Routine,
    /// For one that has not, so that it never waits behind those that have.
    Urgent,
}

thread_local! {
    /// Each lane's first free place, counted in searches since tick zero.
    static NEXT_FREE: [Cell<u64>; 2] = const { [Cell::new(0), Cell::new(0)] };
}

/// Books a search, and returns the tick in which it is due.
pub fn book(lane: Lane, now: u64) -> u64 {
    NEXT_FREE.with(|lanes| {
        let next_free = &lanes[lane as usize];
        let place = next_free.get().max(now * SEARCHES_PER_TICK);
        next_free.set(place + 1);
        place / SEARCHES_PER_TICK
    })
}
