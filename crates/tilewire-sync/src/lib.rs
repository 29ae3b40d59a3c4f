#![doc = include_str!("../README.md")]

mod input_clock;
mod latch;
mod offset;
mod playout_clock;
mod smoother;
mod track;

pub use input_clock::InputClock;
pub use latch::KeyLatch;
pub use playout_clock::PlayoutClock;
pub use smoother::Smoother;
pub use track::Track;
