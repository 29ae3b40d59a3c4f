//! The first page, and those that Esc opens during a game.

use super::files::FileKind;
use super::page::{Field, Item, Page, Row, Shape, Texts};
use super::{Facts, Order};

pub(super) fn main_page(facts: &Facts, texts: &Texts) -> Page {
    let on_desktop = |row| facts.is_desktop.then_some(row);
    let watch = match facts.is_desktop {
        true => Item::Browse(FileKind::Replay),
        false => Item::Order(Order::PickReplay),
    };
    let name = texts.row(Field::Name, "Your name", &facts.default_name);
    let rows = [
        Some(name.hint("A world keeps your player under this name.")),
        Some(Row::button(Item::Play, "Play").hint("A game of your own.")),
        on_desktop(Row::button(Item::Host, "Host").hint("A game that others can join.")),
        Some(Row::button(Item::Join, "Join").hint("Someone else's game.")),
        Some(Row::button(watch, "Watch a replay").hint("A game that was recorded.")),
        on_desktop(Row::button(Item::Order(Order::Quit), "Quit")),
    ];
    let rows = rows.into_iter().flatten().collect();
    let page = Page::new(&title(facts.program), &[facts.about], rows);
    page.shaped(Shape::Narrow).focused_on(&Item::Play)
}

/// `share` names what F2 does, if the player is the host.
pub(super) fn game_page(share: Option<&str>, is_desktop: bool) -> Page {
    let order = |order, label| Row::button(Item::Order(order), label);
    let rows = [
        Some(Row::button(Item::Back, "Resume")),
        Some(order(Order::ShowKeys, "Keys")),
        share.map(|label| order(Order::Share, label)),
        Some(leave("Leave the game", false)),
        is_desktop.then(|| order(Order::Quit, "Quit")),
    ];
    Page::new("Menu", &[], rows.into_iter().flatten().collect()).shaped(Shape::Narrow)
}

pub(super) fn not_saved_page(why: &str) -> Page {
    let rows = vec![
        Row::back(),
        leave("Try again", false),
        leave("Leave, and lose the unsaved play", true),
    ];
    Page::new("Not saved", &[why], rows)
}

fn leave(label: &str, even_unsaved: bool) -> Row {
    Row::button(Item::Order(Order::Leave { even_unsaved }), label)
}

/// `Tilewire Arena` for `tilewire-arena`.
fn title(program: &str) -> String {
    let capital = |word: &str| {
        let mut letters = word.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect::<String>()
    };
    Vec::from_iter(program.split('-').map(capital)).join(" ")
}
