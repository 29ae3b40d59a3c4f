//! The page that says why a link has ended, and offers what helps.

use tilewire::Ending;

use super::page::{Field, Item, Page, Row, Texts};

/// The player's latest try to get into a game.
#[derive(Clone, Debug)]
pub(super) enum Attempt {
    Play {
        is_hosting: bool,
    },
    Join {
        address: String,
        /// The same server with its new key, once the player has accepted that.
        accepting_address: Option<String>,
    },
}

pub(super) struct Ended {
    pub(super) ending: Ending,
    pub(super) was_in_game: bool,
    pub(super) had_password: bool,
}

impl Ended {
    pub(super) fn page(&self, texts: &Texts, attempt: Option<&Attempt>, name: &str) -> Page {
        let reason = self.ending.to_string();
        let ask = |title, text: &str, field| {
            let rows = vec![field, Row::button(Item::Retry, "Join"), Row::back()];
            Page::new(title, &[text], rows).submitting(Item::Retry)
        };
        match (&self.ending, attempt) {
            (Ending::WrongPassword, Some(Attempt::Join { .. })) => {
                let text = match self.had_password {
                    true => "That password is wrong. Type it again.",
                    false => "This server needs a password.",
                };
                ask("Password", text, texts.row(Field::Password, "Password", ""))
            }
            (Ending::NameTaken | Ending::BadName(_), Some(attempt)) => {
                let field = match attempt {
                    Attempt::Play { .. } => texts.row(Field::Name, "Your name", name),
                    Attempt::Join { .. } => (texts.row(Field::Alias, "Your name", name))
                        .hint("The new name is for this server alone."),
                };
                ask("Another name", &reason, field)
            }
            (Ending::ChangedKey(change), Some(Attempt::Join { .. })) => {
                let known = format!("The key that it had:\n{}", change.known);
                let new = format!("The key that it has now:\n{}", change.new);
                let accept = Row::button(Item::AcceptKey, "Accept the new key");
                let rows = vec![accept, Row::back()];
                // Enter may still be under the player's finger from the page before.
                Page::new(
                    "The server's key has changed",
                    &[&reason, &known, &new],
                    rows,
                )
                .focused_on(&Item::Back)
            }
            (ending, attempt) => {
                let (title, retry) = match self.was_in_game {
                    true => ("Disconnected", "Reconnect"),
                    false => ("Cannot join", "Try again"),
                };
                let can_retry = ending.can_retry() && matches!(attempt, Some(Attempt::Join { .. }));
                let retry = can_retry.then(|| Row::button(Item::Retry, retry));
                let rows = retry.into_iter().chain([Row::back()]).collect();
                Page::new(title, &[&reason], rows)
            }
        }
    }
}
