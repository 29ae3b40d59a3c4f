//! Writes the tutorial's project as it stands after a step.

mod project;

use std::path::Path;
use std::process::ExitCode;

fn run() -> Result<(), project::Error> {
    let words = Vec::from_iter(std::env::args().skip(1));
    let [step, folder] = &words[..] else {
        return Err("give the number of a step and a new folder, such as: 3 ../hop-3".into());
    };
    let last = project::pages()?.len();
    let step = step.parse().ok().filter(|step| (1..=last).contains(step));
    let step = step.ok_or(format!("the steps are 1 to {last}"))?;
    project::write(step, Path::new(folder))
}

fn main() -> ExitCode {
    let outcome = run().inspect_err(|error| eprintln!("error: {error}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
