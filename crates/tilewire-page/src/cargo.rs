//! Compiling the game, and learning from cargo what went into it.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::Failure;

const TARGET: &str = "wasm32-unknown-unknown";
/// A profile apart from `release`, so that the native build stays as its author set it.
const PAGE_PROFILE: [&str; 5] = [
    "inherits='release'",
    "opt-level='s'",
    "lto=true",
    "codegen-units=1",
    "debug=false",
];

#[derive(clap::Args)]
#[command(next_help_heading = "What to build", about = None, long_about = None)]
pub(crate) struct Selection {
    /// The game's package [default: that of this folder]
    #[arg(long, short)]
    package: Option<String>,

    /// Its binary, if it has several
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,

    /// An example instead
    #[arg(long, value_name = "NAME", conflicts_with = "bin")]
    example: Option<String>,

    /// Features to turn on
    #[arg(long, short = 'F')]
    features: Option<String>,

    /// A cargo profile [default: release, tuned for size]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
}

/// A game that has been compiled.
#[derive(Debug, PartialEq)]
pub(crate) struct Game {
    pub(crate) name: String,
    pub(crate) wasm: PathBuf,
    pub(crate) bindgen_version: String,
    /// Miniquad's half in JavaScript, if the game draws with it.
    pub(crate) gl_js: Option<PathBuf>,
}

/// Cargo's message about a crate that it has built, or found fresh.
#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    manifest_path: PathBuf,
    target: Target,
    executable: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
}

impl Selection {
    pub(crate) fn build(&self) -> Result<Game, Failure> {
        let mut cargo = command();
        cargo.args(["build", "--target", TARGET]);
        cargo.arg("--message-format=json-render-diagnostics");
        let choices = [
            ("--package", &self.package),
            ("--bin", &self.bin),
            ("--example", &self.example),
            ("--features", &self.features),
            ("--profile", &self.profile),
        ];
        for (flag, value) in choices {
            cargo.args(value.iter().flat_map(|value| [flag, value]));
        }
        if self.profile.is_none() {
            cargo.arg("--profile=page");
            cargo.args(PAGE_PROFILE.map(|setting| format!("--config=profile.page.{setting}")));
        }
        read_messages(&output_of(&mut cargo)?)
    }
}

pub(crate) fn command() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

pub(crate) fn target_folder() -> Result<PathBuf, Failure> {
    #[derive(Deserialize)]
    struct Metadata {
        target_directory: PathBuf,
    }
    let json = output_of(command().args(["metadata", "--no-deps", "--format-version=1"]))?;
    Ok(serde_json::from_str::<Metadata>(&json)?.target_directory)
}

/// Runs a program, whose complaints go to the user, and returns what it prints.
pub(crate) fn output_of(command: &mut Command) -> Result<String, Failure> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{program} failed").into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn read_messages(messages: &str) -> Result<Game, Failure> {
    let artifacts = messages.lines().map(serde_json::from_str::<Artifact>);
    let artifacts: Vec<_> = artifacts.flatten().collect();
    let library = |name| artifacts.iter().find(|it| it.target.name == name);
    let binaries = artifacts.iter();
    let binaries = binaries.filter_map(|it| Some((&*it.target.name, it.executable.as_ref()?)));
    let (name, wasm) = match binaries.collect::<Vec<_>>()[..] {
        [binary] => binary,
        [] => return Err("there is no binary; choose one with --package or --example".into()),
        ref several => {
            let names = Vec::from_iter(several.iter().map(|it| it.0)).join(", ");
            return Err(format!("choose one of {names} with --bin").into());
        }
    };
    let bindgen = library("wasm_bindgen").ok_or_else(|| {
        format!("{name} does not use wasm-bindgen; tilewire's default features bring it")
    })?;
    let version = bindgen.package_id.rsplit(['@', '#']).next();
    Ok(Game {
        name: name.into(),
        wasm: wasm.clone(),
        bindgen_version: version.unwrap_or_default().into(),
        gl_js: library("miniquad").map(|it| it.manifest_path.with_file_name("js/gl.js")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(name: &str, executable: Option<&str>) -> String {
        let message = serde_json::json!({
            "package_id": format!("registry+https://example.org/index#{name}@0.2.99"),
            "manifest_path": format!("/{name}/Cargo.toml"),
            "target": { "name": name },
            "executable": executable,
        });
        format!("{message}\n{{\"reason\":\"build-finished\"}}\n")
    }

    #[test]
    fn the_game_comes_with_the_versions_that_it_was_built_from() {
        let libraries = message("wasm_bindgen", None) + &message("miniquad", None);
        let game = Game {
            name: "hop".into(),
            wasm: "hop.wasm".into(),
            bindgen_version: "0.2.99".into(),
            gl_js: Some("/miniquad/js/gl.js".into()),
        };
        let messages = libraries + &message("hop", Some("hop.wasm"));
        assert_eq!(read_messages(&messages).unwrap(), game);
    }

    #[test]
    fn a_build_that_is_no_single_game_says_what_to_do() {
        let error = |messages: &str| read_messages(messages).unwrap_err().to_string();
        let [a, b] = ["a", "b"].map(|name| message(name, Some(name)));
        assert!(error("").contains("--package"));
        assert!(error(&a).contains("does not use wasm-bindgen"));
        assert_eq!(error(&(a + &b)), "choose one of a, b with --bin");
    }
}
