use tilewire_codec::{Decode, Encode, Layout, LayoutChange};

use crate::file::{FileErrorKind, Records};
use crate::game::Game;
use crate::old_value::StateKind;

/// Rises when a correction to the engine changes what happens in a game. Files of format 1 have 1.
pub(crate) const ENGINE_REVISION: u32 = 2;

/// Which game wrote a file, at which versions. It is the first record of each.
#[derive(Clone, Encode, Decode)]
pub(crate) struct Origin {
    game: String,
    pub(crate) data_version: u32,
    pub(crate) revision: u32,
    pub(crate) engine_revision: u32,
    /// Format 1 has none.
    layouts: Option<Layouts>,
}

#[derive(Clone, Encode, Decode)]
struct Layouts {
    entity: Layout,
    owned: Layout,
    global: Layout,
    server_only: Layout,
    input: Layout,
    action: Layout,
}

impl Origin {
    pub(crate) const KIND: u8 = 0;

    pub(crate) fn of<G: Game>() -> Self {
        Self {
            game: G::NAME.to_owned(),
            data_version: G::DATA_VERSION,
            revision: G::REVISION,
            engine_revision: ENGINE_REVISION,
            layouts: Some(Layouts {
                entity: Layout::of::<G::Entity>(),
                owned: Layout::of::<G::Owned>(),
                global: Layout::of::<G::Global>(),
                server_only: Layout::of::<G::ServerOnly>(),
                input: Layout::of::<G::Input>(),
                action: Layout::of::<G::Action>(),
            }),
        }
    }

    /// Reads the first record, and checks that `G` can read the rest.
    pub(crate) fn read<G: Game>(records: &mut Records<'_>) -> Result<Self, FileErrorKind> {
        let record = records.expect(Self::KIND)?;
        let origin = match records.version() {
            1 => Self::from_format_1(record.decode()?),
            _ => record.decode()?,
        };
        if origin.game != G::NAME {
            return Err(FileErrorKind::OtherGame {
                found: origin.game,
                expected: G::NAME,
            });
        }
        if origin.data_version > G::DATA_VERSION {
            return Err(FileErrorKind::NewerData {
                found: origin.data_version,
                supported: G::DATA_VERSION,
            });
        }
        if origin.data_version == G::DATA_VERSION
            && let Some((kind, change)) = origin.changed_state::<G>().into_iter().next()
        {
            return Err(FileErrorKind::ChangedLayout {
                data_version: G::DATA_VERSION,
                change: format!("{kind}: {change}"),
            });
        }
        Ok(origin)
    }

    /// The kinds of state whose bytes in the file would be misread by the types of `G`.
    pub(super) fn changed_state<G: Game>(&self) -> Vec<(StateKind, LayoutChange)> {
        let Some(old) = &self.layouts else {
            return Vec::new();
        };
        let outcomes = [
            (StateKind::Entities, reads::<G::Entity>(&old.entity)),
            (StateKind::Owned, reads::<G::Owned>(&old.owned)),
            (StateKind::Global, reads::<G::Global>(&old.global)),
            (
                StateKind::ServerOnly,
                reads::<G::ServerOnly>(&old.server_only),
            ),
        ];
        let changes = outcomes.into_iter();
        changes
            .filter_map(|(kind, outcome)| Some((kind, outcome.err()?)))
            .collect()
    }

    /// Checks that the types of `G` read the file's inputs and actions as they were meant.
    pub(crate) fn check_controls<G: Game>(&self) -> Result<(), LayoutChange> {
        self.layouts.as_ref().map_or(Ok(()), |old| {
            reads::<G::Input>(&old.input)?;
            reads::<G::Action>(&old.action)
        })
    }

    fn from_format_1((game, data_version, revision): (String, u32, u32)) -> Self {
        Self {
            game,
            data_version,
            revision,
            engine_revision: 1,
            layouts: None,
        }
    }
}

fn reads<T: Encode>(old: &Layout) -> Result<(), LayoutChange> {
    Layout::of::<T>().reads(old)
}
