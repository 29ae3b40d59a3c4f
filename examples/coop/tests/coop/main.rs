//! The game on virtual time.

mod maps;
mod network;
mod party;
mod walkthrough;

#[test]
fn the_rules_are_under_600_lines() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/rules")).unwrap();
    let texts = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let lines: usize = texts.map(|text| text.lines().count()).sum();
    assert!(lines < 600, "{lines} lines");
}
