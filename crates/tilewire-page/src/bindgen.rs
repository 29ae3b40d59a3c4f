//! Running the `wasm-bindgen` program, which must have the version of the game's library.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Failure;
use crate::cargo::{self, Game, output_of};

/// Returns the folder that has `game.js`, `game_bg.wasm` and the scripts that they import.
pub(crate) fn run(game: &Game) -> Result<PathBuf, Failure> {
    let folder = game.wasm.with_extension("bound");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    let mut bindgen = Command::new(find_or_install(&game.bindgen_version)?);
    bindgen.args(["--target=web", "--out-name=game", "--no-typescript"]);
    bindgen.args(["--remove-name-section", "--remove-producers-section"]);
    output_of(bindgen.arg("--out-dir").arg(&folder).arg(&game.wasm))?;
    Ok(folder)
}

fn find_or_install(version: &str) -> Result<PathBuf, Failure> {
    let on_path = PathBuf::from("wasm-bindgen");
    if has_version(&on_path, version) {
        return Ok(on_path);
    }
    let root = cargo::target_folder()?.join(format!("wasm-bindgen-{version}"));
    let program = root.join("bin/wasm-bindgen");
    if !has_version(&program, version) {
        eprintln!("installing wasm-bindgen {version} in {}", root.display());
        let mut install = cargo::command();
        // Optimising it takes minutes, and would save seconds.
        install.args(["install", "wasm-bindgen-cli", "--debug"]);
        install.args(["--force", "--bin=wasm-bindgen", "--version", version]);
        output_of(install.arg("--root").arg(root))?;
    }
    Ok(program)
}

fn has_version(program: &Path, version: &str) -> bool {
    let answer = output_of(Command::new(program).arg("--version"));
    answer.is_ok_and(|answer| answer.split_whitespace().nth(1) == Some(version))
}
