//! The order of a tick. The server and a client's prediction both run it, so they cannot disagree.

use crate::clock::Clock;

/// What one side does in each phase of a tick.
pub(crate) trait Phases {
    fn clock(&mut self) -> &mut Clock;

    /// Sets the platforms for the step at which the clock stands.
    fn place_platforms(&mut self);

    fn run_actions(&mut self);

    fn step_players(&mut self);

    fn step_entities(&mut self);

    /// A client predicts none of this.
    fn step_world(&mut self) {}

    /// A client predicts none of this.
    fn tick_world(&mut self) {}
}

/// Runs the tick at which the clock stands, and leaves the clock at the next.
pub(crate) fn run_tick(side: &mut impl Phases) {
    side.place_platforms();
    side.run_actions();
    for _ in 0..side.clock().rates().steps_per_tick() {
        side.step_players();
        side.step_entities();
        side.step_world();
        side.clock().finish_step();
        side.place_platforms();
    }
    side.tick_world();
    side.clock().finish_tick();
}
