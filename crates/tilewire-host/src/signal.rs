use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::HostError;

/// Turns Ctrl-C and SIGTERM into a flag, so that a program can save before it ends.
#[derive(Clone, Debug)]
pub struct StopSignal(Arc<AtomicBool>);

impl StopSignal {
    /// From now on, neither signal ends the process.
    pub fn install() -> Result<Self, HostError> {
        let flag = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&flag)).map_err(HostError::Signal)?;
        }
        Ok(Self(flag))
    }

    /// Whether one of them has come.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
