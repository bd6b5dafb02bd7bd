//! Spreads a crowd's searches over ticks.
//!
//! Nothing is booked ahead. An agent asks in each tick for as long as it wants a turn, so one that
//! changes its mind or is freed holds nobody up.

/// How many searches start in one tick.
const PER_TICK: usize = 6;

#[derive(Default)]
pub struct Turns {
    tick: u64,
    /// Those who were refused in this tick, each with its claim.
    refused: Vec<(f32, u64)>,
    /// Those of the last tick's refused who have a turn in this one.
    granted: Vec<u64>,
    spare: usize,
}

impl Turns {
    /// Returns whether `who` may search now. Of those who may not, the ones with the highest `claim`
    /// go first in the next tick. A claim has to grow with waiting, so that every turn comes.
    pub fn ask(&mut self, tick: u64, who: u64, claim: f32) -> bool {
        if std::mem::replace(&mut self.tick, tick + 1) != tick + 1 {
            self.refused.sort_by(|a, b| b.0.total_cmp(&a.0));
            self.granted = self.refused.drain(..).take(PER_TICK).map(|(_, who)| who).collect();
            self.spare = PER_TICK - self.granted.len();
        }
        if let Some(index) = self.granted.iter().position(|&it| it == who) {
            self.granted.swap_remove(index);
        } else if self.spare > 0 {
            self.spare -= 1;
        } else {
            self.refused.push((claim, who));
            return false;
        }
        true
    }
}
