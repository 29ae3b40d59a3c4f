use indicatif::{ProgressBar, ProgressStyle};
use tilewire_host::Options;

use crate::game::platform::Home;
use crate::game::{App, Failure, Loader};

const PROGRESS_STEPS: u16 = 100;

#[derive(clap::Args)]
pub(super) struct Serve<A: App> {
    #[command(flatten)]
    app: A,

    #[command(flatten)]
    options: Options,
}

impl<A: App> Serve<A> {
    pub(super) fn run(self) -> Result<(), Failure> {
        let settings = self.app.settings();
        let open = || {
            let style = ProgressStyle::with_template("making the world {wide_bar} {percent}%")?;
            let bar = ProgressBar::new(PROGRESS_STEPS.into()).with_style(style);
            let show = |done: f32| bar.set_position((done * f32::from(PROGRESS_STEPS)) as u64);
            let home = Home::new(self.app.world_path()?);
            let server = self.app.server(&Loader::new(&home, &show));
            bar.finish_and_clear();
            server
        };
        Ok(self.options.serve(|| Ok(open()?.with_settings(settings)))?)
    }
}
