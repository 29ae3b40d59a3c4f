//! Writes each step's project to `OUT_DIR`, from where the example of that number includes it.

#[path = "src/project.rs"]
mod project;

use std::path::PathBuf;

fn main() -> Result<(), project::Error> {
    for folder in [project::PAGES, project::LEVELS] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    for step in 1..=project::pages()?.len() {
        let folder = out.join(step.to_string());
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        project::write(step, &folder)?;
    }
    Ok(())
}
