//! The keys that the menu and the chat take, and what they do to a line of text.

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Key {
    Up,
    Down,
    PageUp,
    PageDown,
    Left,
    Right,
    Home,
    End,
    Enter,
    Escape,
    Backspace,
    Delete,
    /// Typed or pasted.
    Text(String),
}

/// Applies `key` to a line whose caret has `after_caret` characters to its right.
pub(super) fn edit(line: &mut String, after_caret: &mut usize, key: &Key, max_chars: usize) {
    let mut chars: Vec<char> = line.chars().collect();
    let mut after = chars.split_off(chars.len().saturating_sub(*after_caret));
    match key {
        Key::Left => after.splice(..0, chars.pop()).for_each(drop),
        Key::Home => after.splice(..0, chars.drain(..)).for_each(drop),
        Key::Right => chars.extend(after.drain(..after.len().min(1))),
        Key::End => chars.append(&mut after),
        Key::Backspace => drop(chars.pop()),
        Key::Delete => drop(after.drain(..after.len().min(1))),
        Key::Text(text) => {
            let room = max_chars.saturating_sub(chars.len() + after.len());
            chars.extend(text.chars().filter(|&c| is_text(c)).take(room));
        }
        _ => {}
    }
    *after_caret = after.len();
    *line = chars.into_iter().chain(after).collect();
}

/// X11 and macOS report arrow and function keys as characters of the private use area.
pub(super) fn is_text(c: char) -> bool {
    !c.is_control() && !('\u{e000}'..='\u{f8ff}').contains(&c)
}

#[test]
fn a_line_is_edited_at_its_caret_and_within_its_limit() {
    use Key::*;
    let (mut line, mut after_caret) = (String::from("жук"), 0);
    let text = |text: &str| Text(text.into());
    for (keys, expected) in [
        (vec![Right, Delete, Left, Backspace, text("ő")], "жőк"),
        (
            vec![Home, Left, Backspace, Delete, Right, text("\n1")],
            "ő1к",
        ),
        (vec![End, text("2345")], "ő1к23"),
    ] {
        (keys.iter()).for_each(|key| edit(&mut line, &mut after_caret, key, 5));
        assert_eq!(line, expected);
    }
}
