use std::error::Error;
use std::fmt::Display;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use tilewire::{FileError, SaveError, VerifyError};

use crate::output::{FlushOnDrop, STDERR};

/// Why a server did not start or did not end well, or why `bots` or `replay` failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// The configuration file cannot be read, or has a mistake.
    #[error("{}: {problem}", path.display())]
    #[non_exhaustive]
    Config {
        /// The file.
        path: PathBuf,
        /// What is wrong, and on which line.
        problem: String,
    },
    /// The variable that gives the port of the Agones sidecar holds something else.
    #[cfg(feature = "agones")]
    #[error("AGONES_SDK_HTTP_PORT is {0:?}, and not a port from 1 to 65535")]
    AgonesPort(String),
    /// The game could not make or open its world.
    #[error(transparent)]
    Open(Box<dyn Error + Send + Sync>),
    /// The address to listen on is malformed, or its name cannot be resolved.
    #[error("cannot listen on {address}: {error}")]
    #[non_exhaustive]
    Address {
        /// The address, with its port.
        address: String,
        /// What the system said.
        error: io::Error,
    },
    /// The address cannot be listened on. If it is in use, trying again later can help.
    #[error(transparent)]
    Bind(io::Error),
    /// The replay cannot be started.
    #[error("cannot record: {0}")]
    Record(FileError),
    /// The system refused a signal handler.
    #[error("cannot handle signals: {0}")]
    Signal(io::Error),
    /// The server has stopped, but its last save or its replay was not written.
    #[error("stopped, but: {0}")]
    Save(#[from] SaveError),
    /// The password is empty, as it is when it comes from a variable that is not set.
    #[error("--password is empty; give a password, or leave the flag out")]
    EmptyPassword,
    /// This path starts with `~`, and the user has no home folder.
    #[error("{}: there is no home folder for `~` to stand for", .0.display())]
    NoHome(PathBuf),
    /// The key file cannot be read or made, or holds no key.
    #[error(transparent)]
    Key(io::Error),
    /// One of the `--web` flags is wrong, or names a file that cannot be used.
    #[cfg(feature = "browsers")]
    #[error(transparent)]
    Web(io::Error),
    /// The address for metrics is malformed or cannot be listened on.
    #[error("cannot serve metrics on {address}: {error}")]
    #[non_exhaustive]
    Metrics {
        /// The address.
        address: String,
        /// What the system said.
        error: io::Error,
    },
    /// The bots were given both `--plain` and a fingerprint.
    #[error("plain TCP cannot check a fingerprint; leave out one of the two")]
    PlainWithFingerprint,
    /// Every bot was refused, or had no answer.
    #[error("no bot got in at {address}: {reason}")]
    #[non_exhaustive]
    NoBotGotIn {
        /// The server, as it was given.
        address: String,
        /// The commonest reason.
        reason: String,
    },
    /// The recording cannot be read.
    #[error(transparent)]
    Replay(FileError),
    /// The recording is damaged, or this build plays it differently.
    #[error(transparent)]
    Verify(VerifyError),
    /// The recording has no end, as after a crash.
    #[error("{} is cut short; the {ticks} ticks before the cut match", path.display())]
    #[non_exhaustive]
    ReplayCutShort {
        /// The file.
        path: PathBuf,
        /// How many ticks it holds.
        ticks: u64,
    },
    /// A report cannot be written to standard output.
    #[error("cannot print the report: {0}")]
    Print(io::Error),
}

/// What `main` returns: 0, or 1 once the error is printed on standard error. It waits up to a
/// second for each of the log and the standard output to be written.
pub fn exit_code(outcome: Result<(), impl Display>) -> ExitCode {
    let _flush = FlushOnDrop;
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    STDERR.print(&format!("error: {error}"));
    ExitCode::FAILURE
}
