use std::process::Command;

/// Runs one of the examples, which is built if need be.
pub(crate) fn example(name: &str) -> Command {
    let mut build = Command::new(env!("CARGO"));
    // Cargo has set these for the test. Build scripts watch them, and would all run again.
    for (variable, _) in std::env::vars_os() {
        let text = variable.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            build.env_remove(&variable);
        }
    }
    // With --workspace it uses what `cargo test --workspace` has built.
    build.args(["build", "--workspace", "--example", name]);
    let output = build.arg("--message-format=json").output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    let messages = serde_json::Deserializer::from_slice(&output.stdout);
    let mut messages = messages.into_iter::<serde_json::Value>().flatten();
    let program = messages.find_map(|it| Some(it["executable"].as_str()?.to_owned()));
    Command::new(program.unwrap())
}
