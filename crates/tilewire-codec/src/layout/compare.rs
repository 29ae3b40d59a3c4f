//! Whether one layout reads another.
//!
//! Structs add no bytes, so each side is first flattened into the values that it writes, and these
//! are compared in order. Enums and collections are values whose parts are compared in their turn.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Display;

use crate::shape::{Kind, Node, Part};

/// A stored layout can be made to unfold without end, so a comparison may use only so much memory.
const MAX_WORK_BYTES: usize = 32 << 20;
/// What each part that is visited counts towards that, beside its path.
const PART_BYTES: usize = 128;

/// The first difference that keeps one [`Layout`](crate::Layout) from reading another, and where it
/// is: `Player.purse.gold: u32 became f32`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LayoutChange(String);

impl LayoutChange {
    fn at(place: &str, change: impl Display) -> Self {
        let text = match place {
            "" => change.to_string(),
            _ => format!("{place}: {change}"),
        };
        // The old names come from a file.
        Self(text.escape_debug().to_string())
    }
}

pub(super) fn compare(new: &[Node<u32>], old: &[Node<u32>]) -> Result<(), LayoutChange> {
    let root = match &new[0].kind {
        Kind::Struct(name) | Kind::Enum(name) => name.clone(),
        _ => String::new(),
    };
    let mut comparison = Comparison {
        new,
        old,
        pending: VecDeque::from([(root, 0, 0)]),
        seen: BTreeSet::new(),
        work_bytes: 0,
    };
    while let Some((place, new, old)) = comparison.pending.pop_front() {
        if comparison.seen.insert((new, old)) {
            comparison.sequences(&place, new, old)?;
        }
    }
    Ok(())
}

struct Comparison<'a> {
    new: &'a [Node<u32>],
    old: &'a [Node<u32>],
    /// A place, and the indices of its new and old types.
    pending: VecDeque<(String, u32, u32)>,
    seen: BTreeSet<(u32, u32)>,
    work_bytes: usize,
}

/// A type with its structs opened.
#[derive(Default)]
struct Sequence<'a> {
    values: Vec<(String, &'a Node<u32>)>,
    /// For the path of each named field, how many values come before it.
    starts: BTreeMap<String, usize>,
}

impl<'a> Comparison<'a> {
    fn sequences(&mut self, place: &str, new: u32, old: u32) -> Result<(), LayoutChange> {
        let new = self.flatten(self.new, place, new)?;
        let old = self.flatten(self.old, place, old)?;
        if let Some(path) = new.surplus_over(&old) {
            return Err(LayoutChange::at(path, "was added"));
        }
        if let Some(path) = old.surplus_over(&new) {
            return Err(LayoutChange::at(path, "was removed"));
        }
        for (path, start) in &new.starts {
            if old.starts.get(path).is_some_and(|before| before != start) {
                return Err(LayoutChange::at(path, "moved among the fields"));
            }
        }
        let mut pairs = new.values.iter().zip(&old.values);
        pairs.try_for_each(|((path, new), (_, old))| self.values(path, new, old))
    }

    fn values(
        &mut self,
        place: &str,
        new: &Node<u32>,
        old: &Node<u32>,
    ) -> Result<(), LayoutChange> {
        let is_alike = match (&new.kind, &old.kind) {
            (Kind::Opaque(Some(new)), Kind::Opaque(Some(old))) => new == old,
            (Kind::Opaque(_), Kind::Opaque(_))
            | (Kind::Enum(_), Kind::Enum(_))
            | (Kind::List, Kind::Sorted) => true,
            (new, old) => new == old,
        };
        if !is_alike {
            let change = format_args!("{} became {}", old.kind, new.kind);
            return Err(LayoutChange::at(place, change));
        }
        for before in &old.parts {
            self.spend(new.parts.len())?;
            let by_name = new.parts.iter().find(|part| part.name == before.name);
            let by_number = || new.parts.iter().find(|part| part.number == before.number);
            let Some(part) = by_name.or_else(by_number) else {
                let path = self.path(place, &before.name)?;
                return Err(LayoutChange::at(&path, "was removed"));
            };
            let path = self.path(place, &part.name)?;
            if part.number != before.number {
                let change = format_args!("tag {} became {}", before.number, part.number);
                return Err(LayoutChange::at(&path, change));
            }
            self.pending.push_back((path, part.child, before.child));
        }
        Ok(())
    }

    fn flatten(
        &mut self,
        nodes: &'a [Node<u32>],
        place: &str,
        root: u32,
    ) -> Result<Sequence<'a>, LayoutChange> {
        let mut sequence = Sequence::default();
        let mut stack = vec![(self.path(place, "")?, false, root)];
        while let Some((path, is_named, index)) = stack.pop() {
            if is_named {
                sequence.starts.insert(path.clone(), sequence.values.len());
            }
            let node = &nodes[index as usize];
            let Kind::Struct(_) = node.kind else {
                sequence.values.push((path, node));
                continue;
            };
            for field in node.parts.iter().rev() {
                let path = self.path(&path, &label(field, node.parts.len()))?;
                stack.push((path, !field.name.is_empty(), field.child));
            }
        }
        Ok(sequence)
    }

    fn path(&mut self, place: &str, name: &str) -> Result<String, LayoutChange> {
        self.spend(PART_BYTES + place.len() + name.len())?;
        let is_joined = !place.is_empty() && !name.is_empty();
        Ok([place, name].join(if is_joined { "." } else { "" }))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), LayoutChange> {
        self.work_bytes += bytes;
        if self.work_bytes > MAX_WORK_BYTES {
            return Err(LayoutChange::at("", "the layouts are too large to compare"));
        }
        Ok(())
    }
}

impl Sequence<'_> {
    /// If this has more values than `other`, the path of one that `other` lacks.
    fn surplus_over(&self, other: &Self) -> Option<&str> {
        let (first_extra, _) = self.values.get(other.values.len())?;
        let known: BTreeSet<_> = other.values.iter().map(|(path, _)| path).collect();
        let mut paths = self.values.iter().map(|(path, _)| path);
        let unknown = paths.find(|path| !known.contains(path));
        Some(unknown.unwrap_or(first_extra))
    }
}

/// What a path calls one of `count` fields. That of a newtype is left out.
fn label(field: &Part<u32>, count: usize) -> String {
    match field.name.as_str() {
        "" if count > 1 => field.number.to_string(),
        name => name.into(),
    }
}
