//! Answers collision scenes: one JSON object a line in, and one a line out.
//!
//! ```text
//! echo '{"solid": [[-5, 0, 30, 1]], "box": [0, 1, 1, 1], "moves": [[0.25, -0.125, 40]]}' |
//!     cargo run -p tilewire-basics --example scene -- --svg pictures
//! ```
//!
//! `docs/collision.md` describes the format.

mod picture;
mod scene;

use std::error::Error;
use std::io::{self, BufRead, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fs, process::ExitCode};

use clap::Parser;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use scene::Scene;

/// Reads collision scenes on standard input, and answers a line for each.
#[derive(Parser)]
struct Arguments {
    /// Also draws each scene, with its path and contacts, into this directory.
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
}

#[derive(Serialize)]
struct Answer {
    name: Value,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Ended {
        position: [f64; 2],
        floor: bool,
        wall: bool,
        ceiling: bool,
    },
    Refused {
        error: String,
    },
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match answer_all(arguments.svg.as_deref()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn answer_all(pictures: Option<&Path>) -> Result<(), Box<dyn Error>> {
    if let Some(directory) = pictures {
        fs::create_dir_all(directory)
            .map_err(|error| format!("cannot create {}: {error}", directory.display()))?;
    }
    for (number, line) in (1..).zip(io::stdin().lock().split(b'\n')) {
        let line = line?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if line.trim_ascii().is_empty() {
            continue;
        }
        let json = serde_json::from_slice::<Value>(line);
        let name = match &json {
            Ok(json) => json["name"].clone(),
            Err(_) => name_in(&String::from_utf8_lossy(line)).unwrap_or_default(),
        };
        let file = pictures.map(|directory| directory.join(file_name(number, &name)));
        let outcome = play(json, file.as_deref()).unwrap_or_else(|error| Outcome::Refused {
            error: error.to_string(),
        });
        let answer = serde_json::to_string(&Answer { name, outcome })?;
        match writeln!(io::stdout(), "{}", escape_controls(&answer)) {
            // A reader that has seen enough, as `head` does, is no error.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(())
}

/// The name in a line that is not JSON as a whole, such as one with a `NaN` from a script.
fn name_in(line: &str) -> Option<Value> {
    let (_, rest) = line.split_once("\"name\"")?;
    let value = rest.trim_start().strip_prefix(':')?;
    Value::deserialize(&mut serde_json::Deserializer::from_str(value)).ok()
}

fn play(
    json: serde_json::Result<Value>,
    picture_file: Option<&Path>,
) -> Result<Outcome, Box<dyn Error>> {
    let scene = Scene::from_json(json.map_err(|error| format!("not JSON: {error}"))?)?;
    let mut path = Vec::new();
    let moved = scene.play(picture_file.map(|_| &mut path))?;
    if let Some(file) = picture_file {
        fs::write(file, picture::draw(&scene, &path, &moved))
            .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
    }
    Ok(Outcome::Ended {
        position: moved.position().to_tiles(),
        floor: moved.contacts().floor().is_some(),
        wall: moved.contacts().wall().is_some(),
        ceiling: moved.contacts().ceiling().is_some(),
    })
}

/// JSON allows the control characters from U+007F on in a string, and a terminal would obey them.
fn escape_controls(json: &str) -> String {
    let escape = |c: char| match c.is_control() {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    json.chars().map(escape).collect()
}

/// The line's number keeps scenes of one name apart, and no name can lead out of the directory.
fn file_name(line_number: u64, name: &Value) -> String {
    let name = name.as_str().unwrap_or("scene").chars().take(60);
    let name: String = name
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
        .collect();
    format!("{line_number}-{name}.svg")
}
