use macroquad::input::is_quit_requested;
use tilewire_host::StopSignal;

use crate::game::Failure;

/// The wish to end the program: the close button, a signal, or Quit in the menu.
pub(in crate::game) struct Exit {
    pub(super) signal: StopSignal,
}

impl Exit {
    pub(in crate::game) fn install() -> Result<Self, Failure> {
        let signal = StopSignal::install()?;
        Ok(Self { signal })
    }

    pub(in crate::game) fn request(&self) {
        self.signal.raise();
    }

    pub(in crate::game) fn is_wanted(&self) -> bool {
        if is_quit_requested() {
            self.request();
        }
        self.signal.is_raised()
    }
}
