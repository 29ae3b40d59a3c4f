use std::process::Command;

/// Runs one of the examples as a user does. Arguments that are added go to the example.
pub(crate) fn example(name: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(["run", "--quiet", "-p", "tilewire-basics"]);
    command.args(["--example", name, "--"]);
    command
}
