//! Checks the pinned replay on this CPU or, with `record`, replaces it.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use tilewire::VerifyError;
use tilewire_determinism::{pinned_hash, pinned_replay, play};

fn main() -> ExitCode {
    let outcome = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => check(),
        [command] if command == "record" => record(),
        _ => Err("usage: tilewire-determinism [record]".into()),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{error}");
    match error.downcast_ref() {
        // wasm32 cannot print, so `run-wasm.mjs` learns the tick from the status.
        Some(VerifyError::Diverged { tick, .. }) if cfg!(target_family = "wasm") => {
            u8::try_from(tick + 2).map_or(ExitCode::FAILURE, ExitCode::from)
        }
        _ => ExitCode::FAILURE,
    }
}

fn check() -> Result<(), Box<dyn Error>> {
    let (hash, pinned) = (pinned_replay()?.verify()?.to_string(), pinned_hash());
    if hash != pinned {
        return Err(format!("the replay ends in {hash}, and pinned.hash has {pinned}").into());
    }
    // A replay runs only the rules. This shows that a server and its clients run here as well.
    play(None)?.verify()?;
    Ok(())
}

fn record() -> Result<(), Box<dyn Error>> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let hash = play(Some(&package.join("pinned.replay")))?.verify()?;
    fs::write(package.join("pinned.hash"), format!("{hash}\n"))?;
    println!("recorded {hash}");
    Ok(())
}
