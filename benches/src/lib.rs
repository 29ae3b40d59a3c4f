//! The workloads that Tilewire's benchmarks share.

mod cave;
mod naive;
#[cfg(feature = "peers")]
mod rapier;
mod touching;

pub use cave::Cave;
pub use naive::NaiveBox;
#[cfg(feature = "peers")]
pub use rapier::RapierCave;
pub use touching::Touching;
