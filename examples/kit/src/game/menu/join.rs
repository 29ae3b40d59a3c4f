//! The page Join, and the servers that it remembers.

use std::time::Duration;

use super::page::{Field, Item, Page, Row, Shape, Texts};

const MAX_RECENT: usize = 5;
/// The parts of a page's link that say where the server is. The others may hold a password.
const LINK_PARTS: [&str; 4] = ["join=", "hashes=", "until=", "tls="];

/// A game on the local network.
#[derive(Clone, Debug)]
#[cfg_attr(target_os = "unknown", allow(dead_code, reason = "a page finds none"))]
pub(in crate::game) struct Listed {
    pub(in crate::game) name: String,
    pub(in crate::game) address: String,
    pub(in crate::game) players: usize,
    pub(in crate::game) max_players: usize,
    pub(in crate::game) has_password: bool,
    pub(in crate::game) is_same_version: bool,
    pub(in crate::game) ping: Duration,
}

/// The games that have been found, or why none can be.
pub(in crate::game) type Lan = Result<Vec<Listed>, String>;

/// The addresses that were last joined, the newest first, each with the player's alias there.
pub(super) struct Recent(Vec<(String, String)>);

impl Recent {
    pub(super) fn from_text(text: &str) -> Self {
        let entries = text.lines().filter_map(|line| line.split_once('\t'));
        let entries = entries.map(|(address, alias)| (address.into(), alias.into()));
        Self(entries.take(MAX_RECENT).collect())
    }

    pub(super) fn to_text(&self) -> String {
        let lines = (self.0.iter()).map(|(address, alias)| format!("{address}\t{alias}\n"));
        lines.collect()
    }

    pub(super) fn alias(&self, address: &str) -> &str {
        let known = self.0.iter().find(|it| server(&it.0) == server(address));
        known.map_or("", |it| &it.1)
    }

    pub(super) fn add(&mut self, address: &str, alias: Option<&str>) {
        let alias = alias.unwrap_or(self.alias(address)).to_owned();
        let kept = match link_parts(address) {
            Some(parts) => format!("#{}", parts.join("&")),
            None => address.into(),
        };
        self.0.retain(|it| server(&it.0) != server(address));
        self.0.insert(0, (kept, alias));
        self.0.truncate(MAX_RECENT);
    }
}

/// The host and port of an address or a link.
pub(super) fn server(address: &str) -> &str {
    let parts = link_parts(address).unwrap_or_default();
    let in_link = parts.iter().find_map(|part| part.strip_prefix("join="));
    in_link.unwrap_or_else(|| address.split('#').next().unwrap_or_default())
}

fn link_parts(address: &str) -> Option<Vec<&str>> {
    let fragment = address.split_once('#').map_or(address, |it| it.1);
    let is_kept = |part: &&str| LINK_PARTS.iter().any(|key| part.starts_with(key));
    Some(fragment.split('&').filter(is_kept).collect()).filter(|it: &Vec<_>| !it.is_empty())
}

/// `lan` is `None` in a page, which cannot look for games.
pub(super) fn page(texts: &Texts, lan: Option<&Lan>, recent: &Recent) -> Page {
    let placeholder = match lan {
        Some(_) => "such as 192.168.1.20 or example.org:7777",
        None => "paste the server's link",
    };
    let mut rows = vec![
        texts.row(Field::Address, "Address", placeholder),
        Row::button(Item::Connect, "Join"),
    ];
    if !recent.0.is_empty() {
        rows.push(Row::note("Where you last played"));
    }
    for (address, alias) in &recent.0 {
        let alias = Some(alias).filter(|alias| !alias.is_empty());
        let detail = alias.map_or(String::new(), |alias| format!("as {alias}"));
        rows.push(Row::button(Item::Recent(address.clone()), server(address)).detail(&detail));
    }
    match lan {
        None => {}
        Some(Err(error)) => rows.push(Row::note(&format!(
            "The game cannot look on your network: {error}."
        ))),
        Some(Ok(games)) if games.is_empty() => {
            rows.push(Row::note("Looking for games on your network…"));
        }
        Some(Ok(games)) => {
            rows.push(Row::note("On your network"));
            rows.extend(games.iter().map(Listed::row));
        }
    }
    rows.push(Row::back());
    let page = Page::new("Join a game", &[], rows);
    page.shaped(Shape::List).submitting(Item::Connect)
}

impl Listed {
    fn row(&self) -> Row {
        let remark = match (self.is_same_version, self.has_password) {
            (false, _) => "other version  ",
            (true, true) => "password  ",
            (true, false) => "",
        };
        let (players, most, ping) = (self.players, self.max_players, self.ping.as_millis());
        let address = self.address.clone();
        Row::button(Item::Lan { address }, &self.name)
            .detail(&format!("{remark}{players}/{most} players {ping:>3} ms"))
            .hint(&self.address)
    }
}
