//! Players' names and text: what is allowed, and which names count as the same.

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;

/// The most characters in a player's name.
pub const MAX_NAME_CHARS: usize = 32;

/// What two names have in common if they count as the same: they differ only in case, in invisible
/// characters, or in how Unicode spells the same letters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NameKey(String);

impl NameKey {
    /// Unicode's compatibility caseless match, which has to fold and normalise twice.
    pub(crate) fn of(name: &str) -> Self {
        let visible = name.replace(is_invisible, "");
        let mut key = DecomposingNormalizer::new_nfd()
            .normalize(&visible)
            .into_owned();
        for _ in 0..2 {
            let folded = CaseMapper::new().fold_string(&key);
            key = (ComposingNormalizer::new_nfkc().normalize(&folded)).into_owned();
        }
        Self(key.trim().to_owned())
    }
}

/// The name under which a world keeps a player who is away. It is part of the file formats and of
/// the state's hash, so it stays as it is when the rules for a [`NameKey`] change.
pub(crate) fn saved_name(name: &str) -> String {
    let is_left_out = |c| is_invisible(c) && !('\u{fff0}'..='\u{1ffff}').contains(&c);
    name.replace(is_left_out, "").trim().to_lowercase()
}

/// Whether a character has no shape of its own. Some scripts and emoji need such characters, so a
/// name may hold them, but they do not tell it from another.
fn is_invisible(c: char) -> bool {
    const BLANK_BRAILLE: char = '\u{2800}';
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c) || c == BLANK_BRAILLE
}

/// Whether a character could break a line, start an escape code or turn the text around.
pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with U+FFFD for each character that could break a line, start an escape code or turn the
/// text around. Pass players' text through it before it reaches a log, a terminal or other players.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, "\u{fffd}")
}

/// Says what is wrong with a name, if anything is.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    let length = name.chars().count();
    if !(1..=MAX_NAME_CHARS).contains(&length) {
        Err(format!(
            "a name has 1 to {MAX_NAME_CHARS} characters, not {length}"
        ))
    } else if name.contains(is_unprintable) {
        Err("a name cannot hold control characters".into())
    } else if name.contains('"') {
        // Commands quote names with them, so such a player could not be kicked.
        Err("a name cannot hold double quotes".into())
    } else if name.trim() != name {
        Err("a name cannot begin or end with a space".into())
    } else if NameKey::of(name).0.is_empty() {
        Err("a name needs a visible character".into())
    } else {
        Ok(())
    }
}

#[test]
fn names_are_the_same_however_unicode_spells_them() {
    let same = [
        ["Jos\u{e9}", "JOSE\u{301}"],
        ["Straße", "STRASSE"],
        ["ΟΔΟΣ", "οδοσ"],
        ["ann", "ＡＮＮ"],
        ["ann", "𝐀𝐧𝐧"],
        ["\u{d55c}", "\u{1112}\u{1161}\u{11ab}"],
        ["\u{e9}", "e\u{200b}\u{301}\u{1d173}"],
    ];
    for [a, b] in same {
        assert_eq!(NameKey::of(a), NameKey::of(b));
    }
    for [a, b] in [["José", "Jose"], ["и", "й"], ["a b", "ab"]] {
        assert_ne!(NameKey::of(a), NameKey::of(b));
    }
}
