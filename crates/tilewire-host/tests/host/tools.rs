//! `main_with_bots`. The example games' tests try each flag and each kind of damage.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use tilewire::Client;

use crate::process::ServerProcess;
use crate::tally::Tally;
use crate::{SERVE, command};

pub(crate) const WITH_BOTS: &str = "with bots";

/// It says its seed, once.
pub(crate) fn new_bot(seed: u64) -> impl FnMut(&mut Client<Tally>, Duration) {
    let mut line = Some(format!("seed {seed}"));
    move |client, _| {
        if let Some(line) = line.take() {
            client.act(line).unwrap();
        }
    }
}

fn program(folder: &Path, line: &str) -> Command {
    let mut command = command(folder, &Vec::from_iter(line.split(' ')));
    command.env(SERVE, WITH_BOTS);
    command
}

pub(crate) fn a_function_that_plays_gives_a_load_test_and_a_replay_that_verifies(folder: &Path) {
    let mut server = ServerProcess::start(&mut program(folder, "--bind 127.0.0.1:0 --record r"));
    let line = format!("bots --connect {} --name b --count 1", server.address);
    let mut bots = program(folder, &format!("{line} --seconds 120 --seed 1"));
    let bots = bots.stdout(Stdio::piped()).spawn().unwrap();
    server.wait_for_log("chat: seed 4294967297");
    server.stop("stop");
    assert_eq!(server.finish().0, Some(0));
    let report = String::from_utf8(bots.wait_with_output().unwrap().stdout).unwrap();
    assert!(report.starts_with("1 of 1 bots connected"), "{report}");
    assert!(report.ends_with("1 x server stopped\n"), "{report}");

    for (line, code, text) in [
        ("replay verify r", 0, "r matches: "),
        ("replay info r", 0, "players (1): b-1\n"),
        ("replay verify missing", 1, "error: missing"),
        ("bots --help", 0, "Connects clients that play by themselves"),
        ("--help", 0, "Verifies or describes a recording"),
    ] {
        let output = program(folder, line).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{printed}");
        assert!(printed.contains(text), "{printed}");
    }
}
