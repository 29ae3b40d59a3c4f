//! Console commands with typed arguments and generated help.

mod argument;
mod words;

pub use argument::{Argument, Arguments, Text};
pub(crate) use words::Words;

/// The longest command line, in bytes.
const MAX_LINE_BYTES: usize = 4096;

/// Why a command did not run, or did not succeed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// No command has this name.
    #[error("there is no command {0:?}; `help` lists them")]
    Unknown(String),
    /// The line has this many bytes.
    #[error("a command has at most {MAX_LINE_BYTES} bytes, not {0}")]
    TooLong(usize),
    /// The arguments do not fit the command.
    #[error("{problem}; usage: {usage}")]
    Usage {
        /// What is wrong with them.
        problem: String,
        /// How the command is written.
        usage: String,
    },
    /// The command ran, and failed for this reason.
    #[error("{0}")]
    Failed(String),
}

type Handler<C> = Box<dyn Fn(&mut C, Words<'_>) -> Result<Outcome, String>>;
type Outcome = Result<String, String>;

/// Commands that act on a `C`. A game adds its own in [`Game::commands`](crate::Game::commands).
pub struct Commands<C> {
    list: Vec<Command<C>>,
}

pub(crate) struct Command<C> {
    name: &'static str,
    usage: String,
    summary: &'static str,
    handler: Handler<C>,
}

impl<C> Commands<C> {
    /// Adds a command. `run` gets the parsed arguments, as `()`, one [`Argument`] or a tuple of
    /// them, and returns the answer or the reason why it failed. `parameters` name them in the help.
    pub fn add<A: Arguments<N>, const N: usize>(
        &mut self,
        name: &'static str,
        parameters: [&'static str; N],
        summary: &'static str,
        run: impl Fn(&mut C, A) -> Result<String, String> + 'static,
    ) -> &mut Self {
        self.list.push(Command {
            name,
            usage: name.to_owned() + &A::usage(parameters),
            summary,
            handler: Box::new(move |target, mut words| {
                let arguments = A::parse(&mut words, parameters)?;
                match words.next()? {
                    Some(extra) => Err(format!("{extra:?} is one argument too many")),
                    None => Ok(run(target, arguments)),
                }
            }),
        });
        self
    }

    pub(crate) fn new() -> Self {
        Self { list: Vec::new() }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The usage and the summary of each command.
    pub(crate) fn help(self) -> impl Iterator<Item = (&'static str, String, &'static str)> {
        let commands = self.list.into_iter();
        commands.map(|command| (command.name, command.usage, command.summary))
    }

    pub(crate) fn run(&self, target: &mut C, line: &str) -> Result<String, CommandError> {
        let (name, arguments) = split_name(line)?;
        let unknown = || CommandError::Unknown(name.to_owned());
        let command = self.find(name).ok_or_else(unknown)?;
        match (command.handler)(target, Words::new(arguments)) {
            Ok(outcome) => outcome.map_err(CommandError::Failed),
            Err(problem) => Err(CommandError::Usage {
                problem,
                usage: command.usage.clone(),
            }),
        }
    }

    fn find(&self, name: &str) -> Option<&Command<C>> {
        let mut commands = self.list.iter();
        commands.find(|command| command.name.eq_ignore_ascii_case(name))
    }
}

/// Splits a line into its command's name and the rest.
pub(crate) fn split_name(line: &str) -> Result<(&str, &str), CommandError> {
    if line.len() > MAX_LINE_BYTES {
        return Err(CommandError::TooLong(line.len()));
    }
    let line = line.trim();
    Ok(line.split_once(char::is_whitespace).unwrap_or((line, "")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(line: &str) -> String {
        let mut commands = Commands::<()>::new();
        let give = |_: &mut (), (name, count, note): (String, u8, Option<Text>)| {
            Ok(format!("{name}|{count}|{}", note.unwrap_or_default()))
        };
        commands.add("give", ["name", "count", "note"], "", give);
        commands.add("fail", [], "", |_, ()| Err("no luck".into()));
        let answer = commands.run(&mut (), line);
        answer.unwrap_or_else(|error| error.to_string())
    }

    #[test]
    fn case_spaces_quotes_and_line_ends_are_forgiven() {
        assert_eq!(run("  GIVE   ann\t3\r\n"), "ann|3|");
        assert_eq!(
            run("give \"Ann Lee\" 3  it's  \"hers "),
            "Ann Lee|3|it's  \"hers"
        );
    }

    #[test]
    fn mistakes_name_the_argument_and_show_the_usage() {
        let usage = "; usage: give <name> <count> [note...]";
        let problems = [
            ("give ann", "count is missing"),
            (
                "give ann 300",
                "count \"300\": expected a whole number from 0 to 255",
            ),
            ("give \"ann 3", "a quote is not closed"),
        ];
        for (line, problem) in problems {
            assert_eq!(run(line), format!("{problem}{usage}"));
        }
        assert_eq!(
            run("fail now"),
            "\"now\" is one argument too many; usage: fail"
        );
        assert_eq!(run("fail"), "no luck");
        assert_eq!(
            run("\x1b[2J"),
            "there is no command \"\\u{1b}[2J\"; `help` lists them"
        );
        assert_eq!(
            run(&"x".repeat(5000)),
            "a command has at most 4096 bytes, not 5000"
        );
    }
}
