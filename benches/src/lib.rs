//! The workloads that Tilewire's benchmarks share.

mod cave;

pub use cave::Cave;
