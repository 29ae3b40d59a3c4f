//! What the menu shows, as a value: the logic builds one, and the window draws it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::files::FileKind;
use super::order::Order;

#[derive(Debug, Default)]
pub(in crate::game) struct Page {
    pub(in crate::game) title: String,
    pub(in crate::game) paragraphs: Vec<String>,
    /// Why the player's last choice did not work.
    pub(in crate::game) problem: Option<String>,
    pub(in crate::game) rows: Vec<Row>,
    pub(in crate::game) shape: Shape,
    /// The row that has the keyboard.
    pub(in crate::game) focus: usize,
    /// How many characters of that row's text are to the right of the caret.
    pub(in crate::game) after_caret: usize,
    /// What Enter does in a line of text.
    pub(super) submit: Option<Item>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::game) enum Shape {
    Narrow,
    #[default]
    Wide,
    /// As tall as the window allows, so that it stays in place while rows come and go.
    List,
}

#[derive(Debug)]
pub(in crate::game) struct Row {
    /// `None` for a heading or a note, which cannot be chosen.
    pub(in crate::game) item: Option<Item>,
    pub(in crate::game) label: String,
    pub(in crate::game) value: Value,
    /// Shown while the row has the keyboard.
    pub(in crate::game) hint: String,
}

#[derive(Debug, PartialEq)]
pub(in crate::game) enum Value {
    None,
    Detail(String),
    Text { text: String, placeholder: String },
}

/// What a row is. The keyboard stays on an item, however the rows around it change.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::game) enum Item {
    Field(Field),
    Play,
    Host,
    Join,
    Browse(FileKind),
    Record,
    Start,
    Connect,
    Recent(String),
    Lan {
        address: String,
    },
    Retry,
    AcceptKey,
    OpenTypedPath,
    Folder(PathBuf),
    NewWorld,
    /// `None` goes back to the game's own choice.
    File(Option<PathBuf>),
    Back,
    Order(Order),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::game) enum Field {
    Name,
    /// The name on one server, where the usual one is taken.
    Alias,
    Address,
    Password,
    GameName,
    HostPassword,
    Port,
    Flag(&'static str),
    Path,
}

/// What the fields hold.
#[derive(Default)]
pub(super) struct Texts(BTreeMap<Field, String>);

impl Page {
    pub(super) fn new(title: &str, paragraphs: &[&str], rows: Vec<Row>) -> Self {
        Self {
            title: title.into(),
            paragraphs: paragraphs.iter().map(|&it| it.into()).collect(),
            rows,
            ..Self::default()
        }
    }

    pub(super) fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub(super) fn submitting(self, item: Item) -> Self {
        let submit = Some(item);
        Self { submit, ..self }
    }

    /// Gives `item` the keyboard, if the page has it.
    pub(super) fn focused_on(self, item: &Item) -> Self {
        let row = (self.rows.iter()).position(|row| row.item.as_ref() == Some(item));
        let focus = row.unwrap_or(self.focus);
        Self { focus, ..self }
    }

    /// Whether a line of text has the keyboard.
    pub(in crate::game) fn is_typing(&self) -> bool {
        matches!(self.focused(), Some(Item::Field(_)))
    }

    pub(super) fn focused(&self) -> Option<&Item> {
        self.rows.get(self.focus)?.item.as_ref()
    }

    /// The item that is `steps` below the focused one. One step goes round the ends.
    pub(super) fn neighbour(&self, steps: isize) -> Option<&Item> {
        let items: Vec<_> = (self.rows.iter().filter_map(|row| row.item.as_ref())).collect();
        let at = items.iter().position(|&it| Some(it) == self.focused())? as isize + steps;
        let count = items.len() as isize;
        let at = match steps.abs() {
            1 => at.rem_euclid(count),
            _ => at.clamp(0, count - 1),
        };
        Some(items[at as usize])
    }
}

impl Row {
    pub(super) fn button(item: Item, label: &str) -> Self {
        Self {
            item: Some(item),
            ..Self::note(label)
        }
    }

    pub(super) fn note(label: &str) -> Self {
        Self {
            item: None,
            label: label.into(),
            value: Value::None,
            hint: String::new(),
        }
    }

    pub(super) fn back() -> Self {
        Self::button(Item::Back, "Back")
    }

    pub(super) fn detail(self, detail: &str) -> Self {
        let value = Value::Detail(detail.into());
        Self { value, ..self }
    }

    pub(super) fn hint(self, hint: &str) -> Self {
        let hint = hint.into();
        Self { hint, ..self }
    }
}

impl Field {
    pub(super) fn max_chars(self) -> usize {
        match self {
            Self::Name | Self::Alias => tilewire::MAX_NAME_CHARS,
            Self::GameName => 64,
            Self::Port => 5,
            // A server's link has up to eight hashes.
            _ => 1024,
        }
    }

    fn is_secret(self) -> bool {
        matches!(self, Self::Password | Self::HostPassword)
    }
}

impl Texts {
    /// Spaces at the ends count only in a password.
    pub(super) fn get(&self, field: Field) -> Option<&str> {
        let text = self.0.get(&field)?;
        let text = if field.is_secret() { text } else { text.trim() };
        Some(text).filter(|text| !text.is_empty())
    }

    pub(super) fn get_mut(&mut self, field: Field) -> &mut String {
        self.0.entry(field).or_default()
    }

    pub(super) fn set(&mut self, field: Field, text: &str) {
        self.0.insert(field, text.into());
    }

    /// The row that edits `field`. The `placeholder` says what an empty one means.
    pub(super) fn row(&self, field: Field, label: &str, placeholder: &str) -> Row {
        let text = self.0.get(&field).cloned().unwrap_or_default();
        let text = match field.is_secret() {
            true => "•".repeat(text.chars().count()),
            false => text,
        };
        let placeholder = placeholder.into();
        Row {
            value: Value::Text { text, placeholder },
            ..Row::button(Item::Field(field), label)
        }
    }
}
