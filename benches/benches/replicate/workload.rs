use fastrand::Rng;

pub(crate) const CLIENTS: usize = 50;
pub(crate) const ENTITIES: usize = 1_000;
pub(crate) const LATE_ROUNDS: usize = 2;
pub(crate) const ROUNDS_PER_SECOND: u32 = 60;
/// In tiles a second, along each axis.
pub(crate) const MAX_SPEED: f32 = 12.0;
/// In tiles. All of it is in view from its middle.
pub(crate) const FIELD: [f32; 2] = [120.0, 72.0];

/// A server and its clients.
pub(crate) trait Match {
    fn new() -> Self;

    /// Takes the acks, moves the entities and writes the updates.
    fn serve(&mut self);

    fn run_clients(&mut self);

    /// By all clients, so far.
    fn bytes_received(&self) -> u64;

    /// Panics unless each client has each entity near where the server has it.
    fn assert_followed(&mut self);
}

/// Each entity's position and velocity: 3 to 12 tiles a second along each axis.
pub(crate) fn entities() -> impl Iterator<Item = ([f32; 2], [f32; 2])> {
    let mut rng = Rng::with_seed(1);
    (0..ENTITIES).map(move |_| {
        let position = FIELD.map(|side| side * rng.f32());
        let speed =
            |()| (3.0 + (MAX_SPEED - 3.0) * rng.f32()) * if rng.bool() { 1.0 } else { -1.0 };
        (position, [(); 2].map(speed))
    })
}

/// Moves an entity by one round. It bounces off the field's edges.
#[inline]
pub(crate) fn fly(position: &mut [f32; 2], velocity: &mut [f32; 2]) {
    for axis in 0..2 {
        let step = velocity[axis] / ROUNDS_PER_SECOND as f32;
        let is_inside = (0.0..FIELD[axis]).contains(&(position[axis] + step));
        let sign = if is_inside { 1.0 } else { -1.0 };
        position[axis] += sign * step;
        velocity[axis] *= sign;
    }
}
